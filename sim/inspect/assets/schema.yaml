# The fixed part of `tapline schema`. The rules for each kind's parameters, each shipped topology's settings and
# each kind of script entry are added from their descriptors. A test checks that the keys here match the config readers'.
$schema: "http://json-schema.org/draft-07/schema#"
title: tapline experiment
type: object
required: [topology, script]
additionalProperties: false
properties:
  topology:
    description: A shipped name, a path, or the topology itself.
    anyOf: [{$ref: "#/definitions/shipped"}, {type: string, pattern: "[./]"}, {$ref: "#/definitions/topology"}]
  set: {$ref: "#/definitions/settings"}
  clock: {description: "The clock's period or frequency, such as 2.5 ns or 12 MHz.", type: string, pattern: '^[0-9.e+-]+ *([pnuµmPNUM]?[sS]|[kmgKMG]?[hH][zZ])$'}
  seed: {$ref: "#/definitions/count"}
  pixel_bits: {description: "The hardware's bits per pixel; by default the fewest that the data needs.", enum: [1, 8]}
  word_bits: {description: "The width of the exported stream.", type: integer, minimum: 8, maximum: 1024, multipleOf: 8}
  target: {description: "The chip or cell library to build for: a shipped name, or the path of a target file.", type: string}
  hold_out: {description: The share of each class that is tested before it is learned., allOf: [{$ref: "#/definitions/share"}]}
  patterns: {$ref: "#/definitions/patterns"}
  us_patterns: {$ref: "#/definitions/patterns"}
  data:
    description: Named recordings, in place of patterns.
    type: object
    additionalProperties: {$ref: "#/definitions/recordings"}
  sequences:
    description: Named sequences, from which the script can take slices.
    type: object
    additionalProperties: {$ref: "#/definitions/sequence"}
  script:
    description: What to learn and recall, in order.
    type: array
    items: {$ref: "#/definitions/entry"}
  energy:
    description: Picojoules for each operation, or the path of such a table.
    type: [object, string]
    additionalProperties: false
    properties: {add: {minimum: 0}, multiply: {minimum: 0}, sram: {type: object}}

definitions:
  word: {type: [string, number, boolean]}
  # A YAML 1.1 reader takes 1e3 for text, and every reader takes 2/3 and 5% for text.
  count: {type: [integer, string], minimum: 0, pattern: '^[0-9][0-9.e+]*$'}
  number: {type: [number, string], pattern: '^-?[0-9.][0-9.e+ /%-]*$'}
  share: {allOf: [{$ref: "#/definitions/number"}], minimum: 0, maximum: 1}
  switch: {enum: [true, false, "yes", "no", "on", "off"]}
  range: {type: [integer, string], minimum: 0, pattern: '^[0-9][0-9e]* *(\.\. *[0-9][0-9e]*)?$'}
  part: {anyOf: [{$ref: "#/definitions/range"}, {type: string, pattern: '^[0-9][0-9e]* *\.\.$'}]}
  size: {description: Pixels, type: [integer, string], pattern: '^[0-9]+( *[xX×] *[0-9]+)?$'}
  name: {pattern: "^[A-Za-z][A-Za-z0-9_]*$", maxLength: 64}
  formula: {description: A topology's parameter, type: string, pattern: '\$'}
  members: {type: [string, number, array], items: {$ref: "#/definitions/word"}}

  names: {type: [array, string, "null"], items: {$ref: "#/definitions/name"}}
  module:
    type: object
    anyOf: [{required: [kind]}, {required: [topology]}]
    properties:
      kind: {$ref: "#/definitions/kind"}
      topology:
        description: In place of a kind, a shipped or local name, a path, or the topology itself.
        anyOf: [{type: string}, {$ref: "#/definitions/topology"}]
  settings:
    description: Parameters of the topology, and of its modules.
    type: [object, "null"]
    propertyNames: {pattern: '^\w+(\.\w+)*$'}
    patternProperties: {'\.kind$': {$ref: "#/definitions/kind"}}
  same_kinds:
    propertyNames: {not: {pattern: '\.(kind|topology)$'}}
    additionalProperties: {properties: {kind: false, topology: false}}

  condition: {anyOf: [{$ref: "#/definitions/switch"}, {$ref: "#/definitions/formula"}]}
  connection:
    anyOf:
      - {description: "Such as gate.out -> line.in", type: string, pattern: ".->."}
      - type: object
        required: [if, then]
        additionalProperties: false
        properties: {if: {$ref: "#/definitions/condition"}, then: {}, else: {}}
  topology:
    title: tapline topology
    type: object
    required: [modules, connections]
    additionalProperties: false
    properties:
      parameters:
        description: What a user may set, with the defaults.
        type: [object, "null"]
        propertyNames: {$ref: "#/definitions/name"}
      ports:
        description: Its ports as a module of another topology, in place of the terminals.
        type: object
        additionalProperties: false
        properties: {inputs: {$ref: "#/definitions/names"}, outputs: {$ref: "#/definitions/names"}}
      topologies:
        description: Local topologies, which the modules may name.
        type: [object, "null"]
        propertyNames: {$ref: "#/definitions/name"}
        additionalProperties: {$ref: "#/definitions/topology"}
      modules:
        type: object
        propertyNames: {$ref: "#/definitions/name"}
        additionalProperties: {$ref: "#/definitions/module"}
      connections:
        type: array
        items: {$ref: "#/definitions/connection"}
      search:
        description: The parameters that tapline search varies, each with its values.
        type: object
        additionalProperties: false
        properties: {method: {type: object}, accuracy: {type: object}, speed: {type: object}, analyze: {$ref: "#/definitions/switch"}}

  sweep:
    title: tapline sweep
    type: object
    required: [base, vary]
    additionalProperties: false
    properties:
      base: {description: The path of the config that each point changes., type: string}
      set: {type: [object, "null"]}
      vary: {description: "Keys as for --set, each with a list or a range.", type: object}
      sample: {$ref: "#/definitions/count"}
      sample_seed: {$ref: "#/definitions/count"}
      accuracy: {$ref: "#/definitions/share"}
      target: {description: The part or library that every point is built for., type: string}
      require: {description: "Columns of the results, each with the limit that a design must meet.", type: [object, "null"]}
      cost: {type: string}
      curves: {description: "A varied key. The report draws a curve for each of its values.", type: string}
      time_limit: {$ref: "#/definitions/word"}
      sbatch: {}

  patterns:
    description: The frames that the script names.
    anyOf:
      - enum: [letters, null]
      - type: object
        required: [font]
        additionalProperties: false
        properties: {font: {type: string}, size: {$ref: "#/definitions/size"}}
      - type: object
        required: [file]
        additionalProperties: false
        properties:
          file: {description: "NPY, IDX, CSV, TSV, a video or a folder of PNG", type: string}
          size: {$ref: "#/definitions/size"}
          scale: {description: The values that become 0 and 255.}
          separator: {type: string}
          decimal: {type: string}
          header: {$ref: "#/definitions/switch"}
          columns: {$ref: "#/definitions/members"}
          newest_first: {$ref: "#/definitions/switch"}
      - type: object
        required: [random]
        additionalProperties: false
        properties:
          random:
            type: object
            required: [size]
            additionalProperties: false
            properties: {size: {$ref: "#/definitions/size"}, active: {$ref: "#/definitions/count"}}
      - type: object
        required: [file]
        additionalProperties: false
        properties:
          file: {description: A sound, type: string}
          scale: {description: The decibels that become 0 and 255.}
          bands: {$ref: "#/definitions/count"}
          top_frequency: {$ref: "#/definitions/number"}
          trim: {$ref: "#/definitions/switch"}

  recordings:
    type: object
    required: [file]
    additionalProperties: false
    properties:
      file: {description: "A .ts file, table, array, sound, video or folder", type: string}
      label: {description: "A table's column of labels, or file_name or file_prefix for a folder.", type: [string, integer]}
      rows: {description: What each row of a table is., enum: [recordings, readings]}
      blank_lines: {description: Whether rows without values lie between recordings., enum: [split, skip]}
      channels_first: {$ref: "#/definitions/switch"}
      labels: {description: "The path of a file with one label per recording, or null for none.", type: [string, "null"]}
      size: {$ref: "#/definitions/size"}
      scale: {description: "The values that become 0 and 255, or a pair for each channel."}
      separator: {type: string}
      decimal: {type: string}
      header: {$ref: "#/definitions/switch"}
      columns: {$ref: "#/definitions/members"}
      newest_first: {$ref: "#/definitions/switch"}
      bands: {$ref: "#/definitions/count"}
      top_frequency: {$ref: "#/definitions/number"}
      trim: {$ref: "#/definitions/switch"}
      events:
        description: "A label track or a table of first,last,label; or the stream's own column of labels."
        type: [string, object]
        required: [column]
        additionalProperties: false
        properties: {column: {type: [string, integer]}, background: {description: The labels of rows outside events.}}
      background: {description: Whether it is a stream without events., allOf: [{$ref: "#/definitions/switch"}]}
      rate: {description: Rows per second., allOf: [{$ref: "#/definitions/number"}]}

  sequence:
    description: Text is one pattern per character, and a list one pattern per name; null is a gap.
    items: {$ref: "#/definitions/sequence"}
    additionalProperties: false
    properties:
      range: {$ref: "#/definitions/part"}
      data: {$ref: "#/definitions/word"}
      recording: {$ref: "#/definitions/part"}
      events: {$ref: "#/definitions/part"}
      seconds: {type: string, pattern: '\.\.'}
      classes: {$ref: "#/definitions/members"}
      slice: {$ref: "#/definitions/word"}
      text_file: {type: string}
      white_space: {enum: [keep, trim, collapse]}
      lines: {description: A text file with one sequence per line., type: string}
      random:
        type: object
        required: [length, vocabulary]
        additionalProperties: false
        properties:
          length: {$ref: "#/definitions/count"}
          vocabulary: {$ref: "#/definitions/count"}
          seed: {$ref: "#/definitions/count"}

  entry:
    type: object
    properties:
      learn: {$ref: "#/definitions/sequence"}
      recall: {$ref: "#/definitions/sequence"}
      predict: {$ref: "#/definitions/sequence"}
      classify: {$ref: "#/definitions/sequence"}
      list: {$ref: "#/definitions/sequence"}
      evaluate: {description: "all, a number of stored positions, or a sequence", allOf: [{$ref: "#/definitions/sequence"}]}
      thresholds:
        description: A score for all labels, or for each that is named.
        anyOf: [{$ref: "#/definitions/number"}, {type: object, additionalProperties: {$ref: "#/definitions/number"}}]
      us: {$ref: "#/definitions/sequence"}
      expect: {$ref: "#/definitions/sequence"}
      expect_stop: {enum: [steps, end, unknown, ambiguous]}
      label: {$ref: "#/definitions/word"}
      name: {$ref: "#/definitions/word"}
      cyclic: {$ref: "#/definitions/switch"}
      end: {enum: [marker, open]}
      noise: {$ref: "#/definitions/share"}
      gaussian: {$ref: "#/definitions/number"}
      gain: {$ref: "#/definitions/number"}
      occlusion: {$ref: "#/definitions/share"}
      shift: {$ref: "#/definitions/count"}
      speed: {$ref: "#/definitions/number"}
      drop: {$ref: "#/definitions/share"}
      tolerance: {$ref: "#/definitions/count"}
      gap_rate: {$ref: "#/definitions/share"}
      hold: {$ref: "#/definitions/range"}
      move: {$ref: "#/definitions/count"}
      steps: {$ref: "#/definitions/count"}
      first: {$ref: "#/definitions/count"}
      cue_length: {$ref: "#/definitions/count"}
      presentations: {$ref: "#/definitions/count"}
