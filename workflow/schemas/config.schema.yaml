# The one source of the config's keys and defaults. A `description` completes "... must be".
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
required: [datasets]
properties:
  pathvars:
    description: a mapping such as `results`, `logs` to folders
    type: object
  datasets:
    description: a mapping from each dataset's name to its settings
    type: object
    minProperties: 1
    propertyNames: &name
      description: named with letters, digits, `_`, `.` and `-` only
      pattern: '^\w[\w.-]*$'
    additionalProperties:
      description: a mapping of settings, with at least `source`
      type: object
      additionalProperties: false
      required: [source]
      properties:
        source:
          description: a path, glob, http(s) URL or builtin:name, or a list of them
          type: array
          minItems: 1
          uniqueItems: true
          items: &path {description: a path or URL, type: string, minLength: 1}
        like: {description: the name of another dataset, type: string}
        sha256:
          description: 64 hexadecimal digits
          type: string
          pattern: '^[0-9a-fA-F]{64}$'
        id: &column
          description: a column's name, or its position from 1
          type: [string, integer]
          minimum: 1
          minLength: 1
        label:
          <<: *column
          description: a column's name or position, or a list of columns to join
          type: [string, integer, array]
          minItems: 1
          uniqueItems: true
          items: *column
        columns: &texts
          description: a list of texts
          type: array
          items: {description: text, type: string}
        features: {description: a list of at least one column, type: array, minItems: 1, items: *column}
        categorical: {description: a list of columns, type: array, items: *column}
        ignore: {description: a list of columns, type: array, items: *column}
        split:
          description: a mapping from a column to a pattern in quotes, such as "{oil}_rep{scan}"
          type: object
          additionalProperties:
            description: a pattern in quotes with at least one {name}, such as "{oil}_rep{scan}"
            type: string
            pattern: '\{[^{}]+\}'
        classes:
          description: a mapping from each label to its class's name
          type: object
          additionalProperties: {description: "a class's name", type: string, minLength: 1}
        read:
          type: object
          additionalProperties: false
          default: {}
          properties: &read
            separator:
              description: auto, whitespace, tab or one ASCII character
              type: string
              pattern: '^(auto|whitespace|tab|\\t|[\t !#-~])$'
              default: auto
            header: {description: 'auto, true or false', enum: [auto, true, false], default: auto}
            skip_rows:
              description: a whole number from 0 to 1e12
              type: integer
              minimum: 0
              maximum: 1000000000000
              default: 0
            decimal: {description: '"." or ","', enum: [".", ","], default: "."}
            thousands: {description: 'a comma, point, space or apostrophe, in quotes', enum: [",", ".", " ", "'"]}
            units:
              description: 'a list of signs or words, such as ["$", kg]'
              type: array
              items: {description: a sign or word that starts with no digit, type: string, pattern: '^[^-+.,0-9\s]'}
            encoding: {description: the name of a text encoding, type: string, default: utf-8}
            sheet: {description: "a sheet's name, or its position from 1", type: [string, integer], minimum: 1}
            missing_values:
              <<: *texts
              description: a list of markers, or a mapping from a column or pattern to such a list
              type: [array, object]
              additionalProperties: *texts
              default: []
            below_limit: {description: '"<" or "-", in quotes', enum: ["<", "-"]}
            sample_columns:
              description: 'a pattern in quotes with {id} in it, such as "LFQ intensity {id}"'
              type: string
              pattern: '\{id\}'
            feature_names: {description: "a column's name, or its position from 1", type: [string, integer], minimum: 1}
            block: {description: the title above a run of columns, type: string, minLength: 1}
            long:
              description: 'a mapping such as {sample: Run, feature: Assay, value: NPX}, or false'
              type: [object, boolean]
              not: {const: true}
              additionalProperties: false
              properties:
                sample: &key_columns
                  description: a column's name or position, or a list of them
                  type: [string, integer, array]
                  minimum: 1
                  minLength: 1
                  minItems: 1
                  items: *column
                feature: *key_columns
                value: *column
                drop: &conditions
                  description: 'a mapping from a column to a value or a list of values, such as {type: QC}'
                  type: object
                  minProperties: 1
                  additionalProperties: {<<: *texts, description: a value or a list of values, minItems: 1}
            values:
              description: 'a mapping from a word to a number, such as {Undetermined: 40}'
              type: object
              additionalProperties:
                description: a number
                # The bounds are those of a float. They keep out infinity, and integers that would overflow.
                <<: &finite {type: number, minimum: -1.7976931348623157e+308, maximum: 1.7976931348623157e+308}
            repeated_features: {description: 'keep, sum or mean', enum: [keep, sum, mean]}
            transpose: {description: true or false, type: boolean, default: false}
        samples: &sheet
          description: a path, or a mapping with `source` and `read`
          type: [string, object]
          minLength: 1
          additionalProperties: false
          required: [source]
          properties:
            source: *path
            read: &own_read {type: object, additionalProperties: false, properties: *read}
        annotations: *sheet
        rows:
          type: object
          additionalProperties: false
          properties:
            drop: *conditions
            project: *conditions
            keep: *conditions
            test:
              description: 'a share between 0 and 1, such as 0.25, or a mapping from a column to values, such as {year: 2025}'
              anyOf:
                - *conditions
                - {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
            average: *column
        filter:
          type: object
          additionalProperties: false
          properties:
            drop: *conditions
            keep: *conditions
            max_missing: {description: a share from 0 to 1, type: number, minimum: 0, maximum: 1}
            min_value:
              description: 'a mapping such as {value: 10, rows: 4}'
              type: object
              additionalProperties: false
              required: [value, rows]
              properties:
                value:
                  description: a number
                  anyOf:
                    - *finite
                    - const: -.inf  # no limit
                rows: &count {description: a whole number from 1, type: integer, minimum: 1}
            max_rsd:
              description: 'a mapping such as {percent: 20, among: {type: QC}}'
              type: object
              additionalProperties: false
              required: [percent, among]
              properties:
                percent:
                  description: a number above 0
                  anyOf:
                    - &positive {<<: *finite, exclusiveMinimum: 0}
                    - const: .inf  # no limit
                among: *conditions
        missing:
          description: drop, mean, median, half-minimum or error
          enum: [drop, mean, median, half-minimum, error]
          default: drop
        transform:
          description: a list of transforms
          type: array
          items:
            description: 'one transform: a name, or a name with its option, as in {log2: {offset: 1}}'
            type: [string, object]
            if: {type: string}
            then:
              description: >-
                log, log2, log10, log1p, sqrt, clr, l2, sum, cpm, hellinger, centre_rows, snv, size_factors, pqn or msc, or have an option
                as savgol, top_variance, remove and adjust do
              enum: [log, log2, log10, log1p, sqrt, clr, l2, sum, cpm, hellinger, centre_rows, snv, size_factors, pqn, msc]
            minProperties: 1
            maxProperties: 1
            additionalProperties: false
            properties:
              log: &offset
                description: 'a mapping such as {offset: 1}'
                type: object
                additionalProperties: false
                properties: {offset: {<<: *finite, description: a number}}
              log2: *offset
              log10: *offset
              clr: *offset
              savgol:
                description: 'a mapping such as {window: 11, order: 2, derivative: 1}'
                type: object
                additionalProperties: false
                required: [window]
                properties:
                  window: {description: an odd number of points from 3, type: integer, minimum: 3, not: {multipleOf: 2}}
                  order: &degree {description: a whole number from 0, type: integer, minimum: 0}
                  derivative: *degree
              top_variance: *count
              remove: &removed {description: a column or a list of columns, type: array, minItems: 1, items: *column}
              adjust: *removed
          default: []
        scaling:
          description: standard, none, minmax or pareto (l2 is a `transform`)
          enum: [standard, none, minmax, pareto]
          default: standard
        components:
          description: a whole number of axes, or a share of variance between 0 and 1
          anyOf:
            - {type: integer, minimum: 1}
            - {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
          default: 2
        lda:
          type: object
          additionalProperties: false
          default: {}
          properties:
            priors:
              description: proportional, equal, or a mapping from each class to a number above 0
              anyOf:
                - enum: [proportional, equal]
                - {type: object, additionalProperties: {<<: *positive, description: a number above 0}}
              default: proportional
            shrinkage:
              description: auto, ledoit-wolf, or a number from 0 to 1 (if not 0, at least 1e-30)
              anyOf:
                - enum: [auto, ledoit-wolf, 0]
                - {type: number, minimum: 1.0e-30, maximum: 1}  # less drowns in the rounding error of S_W
              default: auto
            rank: {description: a whole number from 1, type: integer, minimum: 1}
            select:
              description: auto, stepwise, or a whole number from 1
              anyOf: [{enum: [auto, stepwise]}, {type: integer, minimum: 1}]
            reduce:
              description: 'one of {pca: N} and {pls: N}, where N may be auto'
              type: object
              additionalProperties: false
              required: []
              minProperties: 1
              maxProperties: 1
              properties:
                pca:
                  description: auto, a whole number from 1, or a share of variance between 0 and 1
                  anyOf:
                    - enum: [auto]
                    - {type: integer, minimum: 1}
                    - {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
                pls:
                  description: auto, or a whole number from 1
                  anyOf: [{enum: [auto]}, {type: integer, minimum: 1}]
        rotation: {description: varimax or promax, enum: [varimax, promax]}
        validation:
          type: object
          additionalProperties: false
          default: {}
          properties:
            folds:
              description: auto, loo, or a whole number from 2 to 1000
              anyOf:
                - enum: [auto, loo]
                - {type: integer, minimum: 2, maximum: 1000}
              default: auto
            group: *column
            permutations:
              description: a whole number from 0 to 1000000
              type: integer
              minimum: 0
              maximum: 1000000
              default: 999
            bootstrap:
              description: a whole number from 0 to 10000
              type: integer
              minimum: 0
              maximum: 10000
              default: 200
            dismiss:
              description: a list of subjects, replicates, batch, covariate, order, totals, gaps, filter, leak or test_set
              type: array
              items: {enum: [subjects, replicates, batch, covariate, order, totals, gaps, filter, leak, test_set]}
            compare: {description: true or false, type: boolean, default: false}
            seed: {description: a whole number from 0, type: integer, minimum: 0, default: 0}
        predict:
          description: a mapping from a name to a table of new rows
          type: object
          default: {}
          propertyNames: *name
          additionalProperties:
            description: a path, or a mapping with `source` and `read`
            type: [string, object]
            additionalProperties: false
            required: [source]
            properties:
              source: *path
              read: *own_read
              samples: *sheet
              id: *column
        figures:
          type: object
          additionalProperties: false
          default: {}
          properties:
            formats:
              description: a list of formats
              type: array
              items: {description: 'png, svg or pdf', enum: [png, svg, pdf]}
              default: [png, svg, pdf]
            size:
              description: '[width, height] in inches, each from 2.5 to 20'
              type: array
              minItems: 2
              maxItems: 2
              items: {description: a number of inches from 2.5 to 20, type: number, minimum: 2.5, maximum: 20}
              default: [6.5, 4.5]
            dpi: {description: a whole number from 50 to 600, type: integer, minimum: 50, maximum: 600, default: 200}
            font: {description: the name of an installed font, type: string, default: DejaVu Sans}
            font_size: {description: a number of points from 5 to 24, type: number, minimum: 5, maximum: 24, default: 9}
            colours:
              description: a mapping from class to colour
              type: object
              additionalProperties: {description: 'a colour such as navy or "#0072B2" (in quotes)', type: string}
              default: {}
            axes:
              description: 'two different axes by their numbers, such as [1, 3]'
              type: array
              minItems: 2
              maxItems: 2
              uniqueItems: true
              items: {description: a whole number from 1, type: integer, minimum: 1}
            feature_labels: {description: the name of an annotation, type: string}
            arrows:
              description: a whole number from 1 to 100, or a list of up to 100 features and metadata columns
              type: [integer, array]
              minimum: 1
              maximum: 100
              minItems: 1
              maxItems: 100
              items: {description: the name or label of a feature or a metadata column, type: string}
            titles:
              type: object
              additionalProperties: false
              properties:
                legend: {description: a title, type: string}
                position: {description: a title, type: string}
            shape: {description: the name of a metadata column, type: string}
            ellipse: {description: 'data, confidence, hull or none', enum: [data, confidence, hull, none]}
            points: {description: true or false, type: boolean, default: true}
            verdict: {description: true or false, type: boolean, default: true}
            panels:
              description: 'a mapping from a name to a list of figures, such as {figure_1: [pca_scores, lda_roc]}'
              type: object
              propertyNames:
                description: named with at most 100 letters, digits, `_`, `.` and `-`
                pattern: '^\w[\w.-]{0,99}(?!\n)$'
              additionalProperties:
                description: a list of 1 to 12 different figures, such as [pca_scores, lda_roc]
                type: array
                minItems: 1
                maxItems: 12
                uniqueItems: true
                items: {description: the name of a figure, type: string}
            point_labels:
              description: true, false, or a list of ids
              type: [boolean, array]
              items: {description: an id, type: string}
              default: false
