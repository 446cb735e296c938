# The workflow's settings. Change one for a run with `--config KEY=VALUE`, or several with
# `--configfile FILE`. config/README.md has examples.

# A data set's name, a path to your own labelled spectra, or a list of them. With null, the study
# uses primpke2018, or the simulated library if that cannot be downloaded.
library: null
# Other laboratories' labelled spectra, written like `library`. Each recipe is also fitted on the
# whole library and scored on these, and that decides which recipe is saved.
test_library: null
# The folder that the workflow writes to.
results: results
# All random numbers follow from this.
seed: 2019
# Fail rather than use simulated data or leave a data set out. The target `paper` always does.
strict: false

# The amounts of noise to try. `noise` says what a level means.
noise_levels: [0, 10, 100, 250, 500]
noise:
  # jitter: uniform on ±amplitude. drift: a random offset, slope and bow of that amplitude.
  # gaussian: each level is a signal-to-noise ratio. Level 0 is always no noise.
  kind: jitter
  # both, or test: train on clean spectra and score on noisy ones.
  applied_to: both
  # How a level becomes an amplitude.
  #   r_jitter:    level / gap_divisor x the smallest gap between rounded values, as in R.
  #   peak_height: level / peak_divisor x the median peak height.
  #   auto:        r_jitter on primpke2018, the only library that it is safe on; else peak_height.
  scale: auto
  gap_divisor: 5
  peak_divisor: 1100

# What real particles suffer. Each is done to the test spectra of the fits on clean spectra, at each
# of its `severities`. Your own is the import path of a transformer. With [], there are none.
disturbances: [baseline, fouling, scattering, saturation, gases, resolution, shift, filter, field]
severities:
  # These are heights, over that of the particle's tallest band.
  baseline: [0.1, 0.5, 2]
  fouling: [0.3, 1, 3]
  scattering: [0.1, 0.3, 1]
  gases: [0.05, 0.2, 0.8]
  filter: [0.3, 1, 3]
  # The true absorbance of the tallest band.
  saturation: [1, 3, 10]
  # In cm-1.
  resolution: [8, 16, 32]
  shift: [2, 5, 10]
  # All of them, as found together: the share of particles measured by microscope, and not by ATR.
  field: [0.1, 0.33, 0.7]
# Each recipe is tried with each of these. A disturbance adds disturbed copies to the training part.
augmentation: [none]
# For each training spectrum.
augmented_copies: 20

# Each model is tried on each transform. They are defined in `transform_steps` and `model_steps`.
transforms:
  [raw, norm, sg, sg.d1, sg.d2, sg.norm, sg.norm.d1, sg.norm.d2, raw.d1, raw.d2, norm.d1, norm.d2]
models: [pca_forest, robust, nearest_spectrum, fixed_svm]

resampling:
  # half_splits: `splits` stratified random splits a repeat. kfold: `folds` stratified folds.
  method: half_splits
  # Each repeat draws new noise.
  repeats: 5
  splits: 10
  # A list gives a learning curve. All other results are then those of the largest share.
  train_share: 0.5
  folds: 10
  # So many of the repeats are also scored under the disturbances.
  disturbed_repeats: 1
  # Keep a sample's replicates on the same side of each split, if the library has a sample column.
  grouped: true
  # Folds inside the training part, for settings given as a grid and for `nested`.
  inner_folds: 3
  # Also score the best recipe without the bias of choosing it. Takes about four times as long.
  nested: false

# Classes to treat as one, such as {PET: [PET, PES], NATURAL: [FIBRE, FUR, WOOD]}.
merge_classes: {}
# The confidence level of the intervals and of the tests between recipes.
confidence: 0.95
# Spectra of different samples that correlate at least this well are reported.
near_duplicate_correlation: 0.9995
# Rows of the eigenvalue table.
eigenvalues: 15

# Each step's settings, unless a transform or model gives others. A width is in points, or is
# written like "20 cm-1" to mean the same on every axis. Any value may be {grid: [...]}.
steps:
  savgol: {window: 11, degree: 3}
  difference: {lag: 15}
  mask: {ranges: [[2200, 2420]]}
  pca: {variance: 0.99}
  forest: {n_estimators: 500, max_features: sqrt}
  sklearn_forest: {n_estimators: 500, max_features: sqrt}

# The transforms to choose from. `mask` is added at the end, unless the transform already has it.
transform_steps:
  raw: []
  raw.d1: [difference]
  raw.d2: [difference: {order: 2}]
  norm: [norm]
  norm.d1: [norm, difference]
  norm.d2: [norm, difference: {order: 2}]
  sg: [savgol]
  sg.d1: [savgol: {derivative: 1}]
  sg.d2: [savgol: {derivative: 2}]
  sg.norm: [norm, savgol]
  sg.norm.d1: [norm, savgol: {derivative: 1}]
  sg.norm.d2: [norm, savgol: {derivative: 2}]
  snv: [snv]
  sg.snv: [savgol: {window: 60 cm-1}, snv]
  d1.snv: [savgol: {window: 60 cm-1, derivative: 1}, mask, snv]
  d2.snv: [savgol: {window: 60 cm-1, derivative: 2}, mask, snv]
  d1.root:
    - savgol: {window: 60 cm-1, derivative: 1}
    # The root would raise the noise where polymers have no sharp band.
    - mask: {ranges: [[0, 620], [1850, 2210], [2270, 2750], [3120, 4000]]}
    - root
    - snv
  msc: [emsc: {degree: 0}]
  emsc: [emsc]
  vector: [vector]
  minmax: [minmax]
  baseline: [baseline]
  fingerprint: [select: {ranges: [[600, 1800]]}]

# The models to choose from. The last step is the classifier.
model_steps:
  pca_forest: [pca, forest]
  forest: [forest]
  sklearn_forest: [pca, sklearn_forest]
  svm: [svm: {C: {grid: [1, 10, 100, 1000]}, gamma: {grid: [0.03, 0.3, 3]}}]
  plsda: [plsda: {n_components: {grid: [5, 10, 15, 20, 30]}}]
  # After SNV, the nearest spectrum is the best correlated one.
  correlation: [snv, nearest: {n_neighbors: 1}]
  # The same, by the name that `polymerid train` has for it.
  nearest: [snv, nearest: {n_neighbors: 1}]
  # These two run on scaled derivatives, which work on real particles. See `model_transforms`.
  nearest_spectrum: [nearest: {n_neighbors: 1}]
  fixed_svm: [svm]
  robust: [robust]
  # The identifier's network. A fit takes many seconds, so ask for few splits.
  network: [network]

# A model named here runs on these transforms, whatever `transforms` says.
model_transforms:
  nearest_spectrum: [d1.root, d2.snv]
  fixed_svm: [d1.snv, d2.snv]
  robust: [raw]
  network: [raw]

jobs:
  # How the study is divided into jobs. The results are the same. See docs/cluster.md.
  #   core:      up to four recipes of a small study share a job. On a cluster: transform.
  #   transform: one job for each model on each transform.
  #   cell:      one job for each of those at each noise level.
  #   repeat:    one job for each repeat of each cell.
  one_per: core
  # A job gets a thread for each 100 MB of its library, up to this many.
  max_threads: 4

# A laboratory's particles to identify, into RESULTS/identify/. docs/identify.md has the details.
identify:
  # Folders of spectra, with a subfolder for each sample and blank. With none, nothing is done.
  folders: []
  # A sheet of sample, blank, volume or mass, and share analysed. With null, the folder's
  # samples.csv if it has one. A list adds a sheet with a row for each file.
  samples: null
  # What each level of their subfolders is, such as date/sample/fraction. With null, each
  # subfolder is a sample, or a part of the one that the sheet lists.
  folder_levels: null
  # Columns of the sheet, or folder1, folder2 and so on, by which to write groups.csv.
  by: []
  # The limits of the size classes in µm, such as [20, 50, 100]. With null, 2 to 5000.
  size_classes: null
  # default, simulated, or a file from `polymerid train`. "builtin:" means that it is not a file.
  model: builtin:default
  # correlation for a plain library search. With null, the model's own method.
  method: null
  # The confidence needed to name a polymer, from 0 to 1. With null, the model's own.
  threshold: null
  # A file or folder of spectra of your empty filter, which is subtracted from each spectrum.
  filter: null
  # The distance between the pixels of maps, in µm. With null, what each map's file says.
  pixel_size: null
  # The columns and rows of maps whose files give no shape, such as 14x10. With none, such spectra
  # are particles. With null, a file that leaves a doubt is refused.
  grid: null
  # The import paths of steps that the model may run. Only a model with such steps needs them.
  allow_steps: []
