# What the report's methods say of each name. A name that is not here stands as it is.
# The figures share the words for the disturbances, so those are in reports/study/terms.py.

# Beside our own classes, and only for the libraries under `data`: in a user's own, PES may be
# another polymer.
classes:
  FIBRE: mostly natural fibres
  FUR: animal fur
  PES: polyester
  WOOD: wood

data:
  simulated: The spectra were simulated by polymerid from a table of bands. None was measured.
  primpke2018: >-
    It is a selection and grouping (Görgen 2019) of baseline-corrected attenuated total
    reflection (ATR) spectra by Primpke et al. (2018), also part of Open Specy (Cowger et al. 2021).
  primpke2018_substances: >-
    It holds the named substances of Primpke et al. (2018), in the copy by Brandt (n.d.), and also
    part of Open Specy's library (Cowger et al. 2021). Their grouping into classes is model-labelled.
  openspecy2021: >-
    It is Open Specy's library (Cowger et al. 2021), with spectra by Primpke et al. (2018),
    Chabuka and Kalivas (2020) and Suja Sukumaran. Their grouping into classes is model-labelled.
  fastex: >-
    It is FasTEX (Parkar et al. 2025), with attenuated total reflection (ATR) spectra of textile
    fibres. Their grouping into classes is model-labelled.
  ants: >-
    The data are counts of ant species in New England (Gotelli and Ellison 2002; Ellison 2004).
  titanic: The data are the Titanic's passengers, in the copy by Sheppard et al. (2023).
  auto: The data are the fuel economy and specifications of cars, from StatLib (Quinlan 1993).
  wine_quality: The data are the chemistry and tasters' grades of wines (Cortez et al. 2009).
  breast_cancer: The data are the original Wisconsin breast cancer samples (Wolberg 1990).
  steel_faults: The data are measurements of faults in steel plates (Buscema et al. 2010).

# For the answer: what a library's spectra are, and a step where its name below is not plain enough.
libraries:
  simulated: simulated infrared spectra
  primpke2018: infrared reference spectra by Primpke et al. (2018)
  primpke2018_substances: infrared reference spectra by Primpke et al. (2018)
  openspecy2021: infrared reference spectra from Open Specy (Cowger et al. 2021)
  fastex: infrared spectra of textile fibres by Parkar et al. (2025)
plain:
  norm: scaling of each wavenumber
  snv: scaling of each spectrum by its own mean and spread
  savgol: Savitzky–Golay smoothing
  savgol 1: a smoothed first derivative
  savgol 2: a smoothed second derivative
  difference 1: a first derivative
  difference 2: a second derivative
  root: a square root
  baseline: baseline correction
  pca: principal components
  robust: >-
    polymerid's robust model, which removes a spectrum's noise and baseline and compares it with the
    library

# A step's name in a sentence, and then what it does. Names in braces are constants of
# models/robust.py and models/robust_views.py.
steps:
  norm:
    - wavenumber scaling
    - >-
      Wavenumber scaling centres each wavenumber and divides it by its standard deviation (SD), both
      taken over the training spectra.
  snv:
    - standard normal variate
    - The standard normal variate centres each spectrum and divides it by its own SD.
  vector: [scaling of each spectrum to unit length]
  minmax: [scaling of each spectrum to run from 0 to 1]
  root:
    - a signed square root
    - The signed square root keeps each value's sign, and lets weak bands count beside strong ones.
  savgol:
    - a Savitzky–Golay filter
    - >-
      The Savitzky–Golay filter (Savitzky and Golay 1964) smooths or differentiates by a polynomial
      in a moving window, and drops half a window at each end.
  gaussian: [Gaussian smoothing]
  difference:
    - a lagged difference
    - >-
      A lagged difference subtracts values one lag apart, and is placed at the midpoint of their
      wavenumbers. Order 2 takes it twice.
  emsc:
    - multiplicative scatter correction
    - >-
      Scatter correction fits each spectrum as a multiple of the training mean plus a polynomial,
      subtracts the polynomial, and divides by the multiple.
  baseline: [baseline correction by pybaselines]
  mask:
    - masking
    - Masking sets a range to 0. By default that is the band of carbon dioxide in the air.
  select: [selection of a range]
  pca:
    - principal component analysis
    - >-
      The principal component analysis (PCA) is centred but not scaled, and keeps the fewest
      components that reach that share of the training spectra's variance.
  forest:
    - a random forest
    - &forest >-
      The forest (Breiman 2001) grows each tree on a bootstrap sample, and averages the trees' class
      shares. Unless set otherwise, each split tries its own random features and minimises Gini
      impurity, and trees grow until their leaves are pure.
  sklearn_forest: [scikit-learn's random forest, *forest]
  svm:
    - a support vector machine
    - >-
      The support vector machine has a radial basis kernel, whose gamma is divided by the total
      variance of the training spectra. Each pair of classes has a machine, and these vote.
  plsda:
    - partial least squares discriminant analysis
    - >-
      It regresses an indicator of each class on the centred, unscaled spectra, and names the class
      with the largest fitted indicator.
  nearest:
    - a nearest-neighbour classifier
    - >-
      Unless set otherwise, distances are Euclidean, so that after the standard normal variate the
      nearest training spectrum is the best correlated one.
  network:
    - a neural network
    - >-
      The network is that of polymerid's identifier. It brings its own preprocessing, and learns from
      the training spectra and from simulated distortions of them.
  robust:
    - a committee of four kernel ridge classifiers with its own preprocessing
    - >-
      Each spectrum's noise is estimated from its second differences. The spectrum is averaged in
      bins of about {views.BIN_WIDTH:g} cm⁻¹, freed of a polynomial baseline of degree
      {views.BASELINE_DEGREE}, scaled to one size, and split into a fine, a middle and a broad part
      by Gaussian filters of SD {views.SCALE_SDS[0]:g}, {views.SCALE_SDS[1]:g} and
      {views.SCALE_SDS[2]:g} cm⁻¹. At each wavenumber, each part is multiplied by √(s / (s +
      {views.NOISE_AVERSION:g} n)). Here s is the variance between the training spectra beyond their
      noise, and n is the spectrum's noise variance, or the training spectra's usual one if that is
      larger. The parts give four views: their sum; that sum compressed by arcsinh; the broad part,
      doubled and compressed by arcsinh; and the fine plus the middle part. In each view, kernel
      ridge regression (ridge {robust.RIDGE:g}) is fitted to an indicator of each class, with the
      kernel exp(−√(1 − r)) of the correlation r between two spectra. A training spectrum gets less
      weight (ridge {robust.SUSPECT_RIDGE:g} more) if a fit without its sample puts it in another
      class, with a standardised squared residual over {robust.SUSPECT_SURPRISE:g} times the mean,
      and its class has at least {robust.SUSPECT_MIN_CLASS_SAMPLES} samples. The classes share a
      bonus of {robust.VARIETY_BONUS:g}, most of which goes to those whose spectra vary most. The
      views' scores are summed with weights of {robust.VOTES[0]:g}, {robust.VOTES[1]:g},
      {robust.VOTES[2]:g} and {robust.VOTES[3]:g}, and the highest sum names the class. Beyond
      {robust.COMMITTEE_SPECTRA:,} training spectra, k-means divides the library into overlapping
      neighbourhoods, and the nearest one's committee answers. These constants were not fitted
      inside the splits: they were chosen beforehand, on the libraries primpke2018 (Primpke et al.
      2018) and FasTEX (Parkar et al. 2025), and on simulated spectra.

settings:
  n_estimators: "{} trees"
  max_features: "features tried: {}"
  n_components: "{} components"
  n_neighbors: "neighbours: {}"
  variance: keeping {} of the variance
  ranges: "{} cm⁻¹"
  window: window of {}
  lag: lag of {}
  sd: SD of {}
  degree: polynomial of degree {}
  df: "{} degrees of freedom"
  p: Minkowski distance of order {}
  algorithm: "neighbour search: {}"
  features_per: features drawn once for each {}
  min_samples_split: node size {}
  min_samples_leaf: at least {} rows in a leaf
  min_relative_gain: a split must remove over {} of the root's impurity
  voting: "{} voting"

# The benchmarks' kinds of model.
kinds:
  forest: the standard forest
  tree: a single tree
  neighbours: nearest neighbours, with equal distances in random order
  polynomial: least squares
  spline: a cubic smoothing spline
