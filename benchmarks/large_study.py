"""What one split of a very large study costs, on one core and simulated spectra.

python benchmarks/large_study.py [SPECTRA]     # 100,000 by default, which needs 10 GB
"""

import resource
import sys
import time

from polymerid import run_study
from polymerid.datasets.simulated import simulate_library

CELLS = [("robust", "raw", 500), ("pca_forest", "sg", 0), ("pca_forest", "sg.norm.d1", 500)]


def main(spectra: int) -> None:
    library = simulate_library(per_class=-(-spectra // 21))[:spectra]
    print("| Model | Transform | Noise | Kappa | CPU seconds | Peak so far, GB |")
    print("|---|---|---|---|---|---|")
    for model, transform, level in CELLS:
        start = time.process_time()
        one_split = {"repeats": 1, "splits": 1}
        tables = run_study(
            library,
            models=model,
            transforms=transform,
            noise_levels=level,
            disturbances=[],
            resampling=one_split,
        )
        seconds = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        cell = f"`{model}` | `{transform}` | {level} | {tables['kappa']['kappa'][0]:.4f}"
        print(f"| {cell} | {seconds:.0f} | {peak:.1f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
