# The laboratory's samples to identify. config/config.yaml says what each setting means.
properties:
  identify:
    # A folder or a list of folders stands for {folders: ...}.
    type: [object, array, string]
    items: {type: string, minLength: 1}
    minLength: 1
    additionalProperties: false
    properties:
      folders:
        type: array
        items: {type: string, minLength: 1}
      samples:
        type: [string, array, "null"]
        items: {type: string, minLength: 1}
      folder_levels: {type: [string, "null"], minLength: 1}
      grid: {type: [string, "null"], minLength: 1}
      by:
        type: [array, string, "null"]
        items: {type: string, minLength: 1}
      size_classes:
        type: [array, "null"]
        items: {type: number, minimum: 0}
      model: {type: string, minLength: 1}
      method: {enum: [network, correlation, null]}
      threshold: {type: [number, "null"], minimum: 0, maximum: 1}
      pixel_size: {type: [number, "null"], exclusiveMinimum: 0}
      filter: {type: [string, "null"], minLength: 1}
      allow_steps:
        type: array
        items: {type: string, minLength: 1}
