# The study's settings. config/config.yaml says what each one means.
properties:
  library: &libraries
    if: {type: array}
    then: {minItems: 1, items: {$ref: "#/$defs/library"}}
    else:
      if: {type: "null"}
      else: {$ref: "#/$defs/library"}
  test_library: *libraries
  results:
    type: string
    pattern: "^[^{}]+$"
    description: a folder's path, without braces
  seed: {type: integer, minimum: 0}
  strict: {type: boolean}
  noise_levels:
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: number, minimum: 0}
  noise:
    type: object
    additionalProperties: false
    properties:
      kind: {enum: [jitter, gaussian, drift]}
      applied_to: {enum: [both, test]}
      scale: {enum: [auto, r_jitter, peak_height]}
      gap_divisor: {type: number, exclusiveMinimum: 0}
      peak_divisor: {type: number, exclusiveMinimum: 0}
  disturbances: {$ref: "#/$defs/disturbances"}
  severities:
    type: object
    additionalProperties: false
    patternProperties:
      "\\.": {$ref: "#/$defs/severities"}
    properties:
      baseline: {$ref: "#/$defs/severities"}
      fouling: {$ref: "#/$defs/severities"}
      scattering: {$ref: "#/$defs/severities"}
      saturation: {$ref: "#/$defs/severities"}
      gases: {$ref: "#/$defs/severities"}
      resolution: {$ref: "#/$defs/severities"}
      shift: {$ref: "#/$defs/severities"}
      filter: {$ref: "#/$defs/severities"}
      field: {$ref: "#/$defs/severities", items: {maximum: 1}}
  augmentation: {$ref: "#/$defs/disturbances", minItems: 1}
  augmented_copies: {$ref: "#/$defs/count", maximum: 1000}
  transforms: {$ref: "#/$defs/names"}
  models: {$ref: "#/$defs/names"}
  resampling:
    type: object
    additionalProperties: false
    properties:
      method: {enum: [half_splits, kfold]}
      repeats: {$ref: "#/$defs/count"}
      splits: {$ref: "#/$defs/count"}
      train_share:
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      disturbed_repeats: {$ref: "#/$defs/count"}
      folds: {type: integer, minimum: 2}
      grouped: {type: boolean}
      inner_folds: {type: integer, minimum: 2}
      nested: {type: boolean}
  merge_classes: {$ref: "#/$defs/merges"}
  confidence: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  near_duplicate_correlation: {type: number, exclusiveMinimum: 0, maximum: 1}
  eigenvalues: {$ref: "#/$defs/count"}
  steps: {$ref: "#/$defs/steps"}
  transform_steps: {$ref: "#/$defs/chains"}
  model_steps:
    $ref: "#/$defs/chains"
    additionalProperties: {minItems: 1}
  model_transforms:
    type: object
    additionalProperties: {$ref: "#/$defs/names"}
  jobs:
    type: object
    additionalProperties: false
    properties:
      one_per: {enum: [core, transform, cell, repeat]}
      max_threads: {$ref: "#/$defs/count"}

$defs:
  count: {type: integer, minimum: 1}
  name:
    type: string
    pattern: "^\\w[\\w.+-]*$"
    description: a name of letters, digits and . _ + -
  names:
    type: array
    minItems: 1
    uniqueItems: true
    items: {$ref: "#/$defs/name"}
  disturbances:
    type: array
    items:
      type: [string, object]
      minProperties: 1
      maxProperties: 1
      propertyNames: {pattern: "\\.", description: an import path. Others take only `severities`}
      additionalProperties: {type: object}
  severities:
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: number, minimum: 0}
  merges:
    type: object
    additionalProperties: {type: array, minItems: 1, items: {type: string}}
  library:
    type: [string, object]
    minLength: 1
    required: [path]
    additionalProperties: false
    properties:
      path: {type: string}
      name: {type: string, pattern: "^[^./{}][^/{}]*$", description: a folder's name}
      label_column: {type: string}
      sample_column: {type: string}
      label_sheet: {type: string}
      unit: {type: string}
      axis_unit: {type: string}
      merge_classes: {$ref: "#/$defs/merges"}
  chains:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: array
      items:
        if: {type: string}
        else: {$ref: "#/$defs/steps", minProperties: 1, maxProperties: 1}

  # A step's settings. An import path, which has a dot in it, is checked against its class.
  steps:
    type: object
    additionalProperties: false
    patternProperties:
      "\\.": {type: object}
    properties:
      norm: {$ref: "#/$defs/no_settings"}
      snv: {$ref: "#/$defs/no_settings"}
      vector: {$ref: "#/$defs/no_settings"}
      minmax: {$ref: "#/$defs/no_settings"}
      root: {$ref: "#/$defs/no_settings"}
      savgol:
        type: object
        additionalProperties: false
        properties:
          window: {$ref: "#/$defs/window"}
          degree: {$ref: "#/$defs/order"}
          derivative: {$ref: "#/$defs/order"}
      gaussian:
        type: object
        additionalProperties: false
        properties:
          sd: {$ref: "#/$defs/width"}
      difference:
        type: object
        additionalProperties: false
        properties:
          lag: {$ref: "#/$defs/width"}
          order: {$ref: "#/$defs/order"}
      emsc:
        type: object
        additionalProperties: false
        properties:
          degree: {$ref: "#/$defs/order"}
      baseline:
        type: object
        additionalProperties: false
        properties:
          method: {type: [string, object]}
          options: {type: object}
      mask: {$ref: "#/$defs/range_settings"}
      select: {$ref: "#/$defs/range_settings"}
      pca:
        type: object
        additionalProperties: false
        properties:
          variance: {$ref: "#/$defs/share"}
      forest: {$ref: "#/$defs/forest_settings"}
      sklearn_forest: {$ref: "#/$defs/forest_settings"}
      svm:
        type: object
        additionalProperties: false
        properties:
          C: {$ref: "#/$defs/positive"}
          gamma: {$ref: "#/$defs/positive"}
      plsda:
        type: object
        additionalProperties: false
        properties:
          n_components: {$ref: "#/$defs/whole"}
      nearest:
        type: object
        additionalProperties: false
        properties:
          n_neighbors: {$ref: "#/$defs/whole"}
      robust: {$ref: "#/$defs/no_settings"}
      network:
        type: object
        additionalProperties: false
        properties:
          effort: {$ref: "#/$defs/positive"}
  no_settings: {type: object, additionalProperties: false}
  range_settings:
    type: object
    additionalProperties: false
    properties:
      ranges:
        $ref: "#/$defs/grid"
        type: [array, object]
        items: {type: array, minItems: 2, maxItems: 2, items: {type: number}}
  forest_settings:
    type: object
    additionalProperties: false
    properties:
      n_estimators: {$ref: "#/$defs/whole"}
      max_features: {$ref: "#/$defs/features"}
      criterion: {$ref: "#/$defs/grid", pattern: "^(gini|entropy)$", description: gini or entropy}
      max_depth: {$ref: "#/$defs/grid", minimum: 1}
      min_samples_split: {$ref: "#/$defs/whole", minimum: 2}
      min_samples_leaf: {$ref: "#/$defs/whole"}
      min_impurity_decrease: {$ref: "#/$defs/grid", minimum: 0}
      max_samples: {$ref: "#/$defs/positive"}
      bootstrap: {$ref: "#/$defs/grid", type: [boolean, object]}
      class_weight: {$ref: "#/$defs/grid"}

  # Each of these is a value, or {grid: [values]}.
  grid:
    required: [grid]
    additionalProperties: false
    properties:
      grid: {type: array, minItems: 1}
  whole:
    $ref: "#/$defs/grid"
    type: [integer, object]
    minimum: 1
    properties:
      grid: {items: {$ref: "#/$defs/whole"}}
  order:
    $ref: "#/$defs/grid"
    type: [integer, object]
    minimum: 0
    properties:
      grid: {items: {$ref: "#/$defs/order"}}
  positive:
    $ref: "#/$defs/grid"
    type: [number, object]
    exclusiveMinimum: 0
    properties:
      grid: {items: {$ref: "#/$defs/positive"}}
  share:
    $ref: "#/$defs/positive"
    maximum: 1
    properties:
      grid: {items: {$ref: "#/$defs/share"}}
  features:
    $ref: "#/$defs/grid"
    exclusiveMinimum: 0
    pattern: "^(sqrt|log2|null|None|[\\d.]+)$"
    description: sqrt, log2, a count or a share
    properties:
      grid: {items: {$ref: "#/$defs/features"}}
  width:
    $ref: "#/$defs/grid"
    type: [number, string, object]
    exclusiveMinimum: 0
    pattern: "^\\d+\\.?\\d*( *cm-1)?$"
    description: a number of points, or a width such as "20 cm-1"
    properties:
      grid: {items: {$ref: "#/$defs/width"}}
  window:
    $ref: "#/$defs/width"
    not: {type: number, anyOf: [{multipleOf: 2}, {not: {multipleOf: 1}}]}
    description: an odd number of points
    properties:
      grid: {items: {$ref: "#/$defs/window"}}
