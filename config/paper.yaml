# Heavier settings, for: snakemake --cores N paper --configfile config/paper.yaml
library: [primpke2018, fastex]
test_library: fastex
strict: true
models: [pca_forest, robust, nearest_spectrum, fixed_svm, svm, plsda, correlation]
model_transforms:
  svm: [sg, sg.snv]
  plsda: [sg, sg.snv]
  correlation: [sg]
resampling:
  nested: true
  disturbed_repeats: 5

benchmark_settings:
  overview_repeats: 20
benchmarks:
  titanic: &thorough
    jobs: 4
    protocols: {fresh_splits: {repeats: 100}}
  auto: *thorough
  wine_quality: *thorough
  wine_quality_white: *thorough
  wine_quality_red: *thorough
  breast_cancer: *thorough
  steel_faults: *thorough
