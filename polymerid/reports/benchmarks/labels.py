"""How metrics, settings and users' names are written on a figure."""

_NAMES = {
    "r2": "R²",
    "rmse": "RMSE",
    "mse": "Mean squared error",
    "mae": "Mean absolute error",
    "roc_auc": "ROC AUC",
    "n_estimators": "Trees",
    "max_features": "Features a split",
    "min_samples_split": "Node size",
}
LONGEST = 28


def label(name: str) -> str:
    words = shortened(name.replace("_", " ").replace("knn", "KNN"))
    return _NAMES.get(name, words[:1].upper() + words[1:])


def shortened(name: str) -> str:
    return name if len(name) <= LONGEST else f"{name[: LONGEST - 1]}…"
