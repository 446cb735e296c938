# Heavier settings, for: snakemake --cores N paper --configfile config/paper.yaml
library: [primpke2018, fastex]
strict: true
models: [pca_forest, robust, svm, plsda, correlation]
model_transforms:
  svm: [sg, sg.snv]
  plsda: [sg, sg.snv]
  correlation: [sg]
resampling:
  nested: true
