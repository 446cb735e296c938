# What the releases used whose model files hold only a method version. Stored models keep their
# answers by these, so nothing here may change.
4:
  any: &any
    technique: infrared
    windows:
      fingerprint: [600, 1820]
      stretches_above: 2700
      sharp:
        - {start: 618, stop: 1820, step: 6}
        - {start: 2208, stop: 2274, step: 6}
        - {start: 2790, stop: 3120, step: 6}
      broad:
        - {start: 640, stop: 1860, step: 20}
        - {start: 2700, stop: 3660, step: 30}
      nitrile: [2218, 2258]
      shapes:
        - {start: 640, stop: 1800, step: 8}
        - {start: 2216, stop: 2270, step: 8}
        - {start: 2800, stop: 3100, step: 8}
      signatures:
        - {start: 648, stop: 1800, step: 8}
        - {start: 2216, stop: 2270, step: 8}
        - {start: 2800, stop: 3100, step: 8}
      strong_bands: [[600, 1900], [2700, 3200]]
      foreign_bands: [[720, 770], [885, 975], [1150, 1250], [1300, 1380], [1490, 1530], [1680, 1800]]
      membrane_bands: [[1144, 1168], [1200, 1228]]
    vetoes:
      narrow_range: &narrow_range {region: [600, 1820], least_width: 480, least_share: 0.6}
      no_signal: &no_signal
        silent: {start: 2430, stop: 2720, step: 12}
        bands: [{start: 630, stop: 1820, step: 12}, {start: 2790, stop: 3120, step: 12}]
        detection_limit: 6
      stearate: {greasy_classes: [CELLULOSE, CHITIN, OTHER_NATURAL, PROTEIN, RUBBER]}
      short_chain: {methyl_stretch: [2952, 2956], methyl_umbrella: [1372, 1380]}
      fringed_membrane:
        clear: [[1860, 2280], [2400, 2780], [3140, 3480]]
        least_share: 0.6
        least_amplitude: 0.005
      opaque_membrane: {bands: [1150, 1230], baseline: [1600, 1800], least_absorbance: 1}
    mixtures: &mixtures
      pure: 0.97
      relatives: [[PE, EVA], [PS, ABS]]
      least_gain: 0.03
      least_gain_of_rest: 0.25
      least_share: 0.18
      backed_share: 0.5
      names_unknown: false
  network:
    mixtures: {<<: *mixtures, names_unknown: true}
    confidence: &confidence
      returned_shares:
        - [an unfamiliar polymer, 0.7]
        - [dirt or a filter, 0.55]
        - [other substances, 0.05]
      output_weight: 1
      correlation_weight: 4
      prior_weight: 4
      prior_odds: [[PE, 4], [PP, 2.5], [PS, 2], [PET, 1.5], [PVC, 1.5]]
      other_log_odds: -1
      odds_factor: [[0.85, 0.95], [1, 2.5]]
      ceiling: [[0.1, 0.25], [0.5, 1]]
      foreign_ceiling: [[1, 1.25], [1, 0.5]]
      explained: 0.7
  trained_on: >-
    physically simulated distortions of the references (ATR, transmission and reflection optics,
    filters, fouling, oxidation, additives and noise), and on simulated substances that belong to no
    class
  teaching: &teaching
    for_unknown: [[0.25, 0.35], [0.7, 1], 0]
    over_flag: [[0.25, 0.35], [0.25, 0.4], 0]
    over_name: [[0.025, 0.045], [0.2, 0.35], 0.05]
    for_new_class: [[0.08, 0.12], [0.4, 0.6], 0]
    mistaken: 0.7

3:
  any:
    <<: *any
    vetoes:
      narrow_range: *narrow_range
      no_signal: *no_signal
      stearate: {greasy_classes: [CELLULOSE, CHITIN, OTHER_NATURAL, PROTEIN]}
  network:
    confidence:
      <<: *confidence
      returned_shares: [[any substance, 0.5]]
      output_weight: 0
      prior_weight: 2
      # A ramp that stays at 1 changes nothing.
      odds_factor: [[0, 1], [1, 1]]
      ceiling: [[0, 1], [1, 1]]
      foreign_ceiling: [[0, 1], [1, 1]]
  trained_on: >-
    physically simulated distortions of the references (ATR, transmission and reflection optics,
    fouling, oxidation, additives and noise), and on made-up substances that belong to no class
  teaching: *teaching
