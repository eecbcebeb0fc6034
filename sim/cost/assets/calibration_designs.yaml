# The designs that `tapline calibrate` measures. Each group draws `designs` of them, with a random value per key: an
# item of its list, or a number from its range. A key is one that `--set` takes, or `script`, or `pixels` for the size
# of the frames. Keys that share a line get the same value. Capacities set the sizes, so the script can be short.
plain: &plain
  designs: 7
  topology: [mann]
  script: [[{learn: ABC}]]
  pixels: 6..48
  pixel_bits: [1]
  word_bits: [8, 8, 8, 16]
  delays: [[1], [2], [7], [1, 2], [3, 12]]
  line.bus: [1, 3, 4, 8, 16, 16]
  net.bus: [1, 3, 4, 8, 16, 16]
  net.lanes: [1, 2, 3, 4, 8, 11, 16, 16]
  vote.lanes: [1, 3, 4, 8, 16, 16]
  net.engines: [1, 1, 2, 3]
  net.pipeline: [4, 6, 8, 8, 12]
  net.similarity: [manhattan]
  net.recall_threshold: [0.5, 0.6, 0.75, 1]
  net.capacity net.association_capacity: 5..150
  net.when_full: [refuse, refuse, evict]
  vote.confidence: [1/2, 2/3, 1]
ratios: &ratios
  <<: *plain
  designs: 6
  pixels: 6..30
  delays: [[1]]
  net.engines: [1]
  net.pipeline: [4, 6, 8, 8, 8, 12, 16, 28]
  net.similarity: [pearson, pearson, cosine, euclidean]
  net.recall_threshold: [0.3, 0.5, 0.8]
grey: &grey
  <<: *plain
  designs: 3
  pixels: 4..8
  pixel_bits: [8]
  delays: [[1], [2]]
  net.lanes: [1, 2, 3, 4]
  net.engines: [1]
  net.similarity: [manhattan, manhattan, euclidean]
  net.weight_bits: [8, 8, 8, 8, 4, 2]
tagged: &tagged
  <<: *plain
  designs: 4
  topology: [tagged]
  pixels: 6..32
  net.engines: [1]
  net.when_full: [refuse]
  net.place_capacity vote.place_capacity: 8..1000
  vote.counter_lanes: [1, 2, 4, 5, 8, 16, 16, 32]
tracker: &tracker
  <<: *tagged
  designs: 5
  topology: [tracker]
  delays: [[1]]
  vote.window: [1, 3, 16, 16, 40]
  vote.engines: [1, 1, 2]
coded: &coded
  designs: 6
  topology: [coded]
  script: [[{learn: ABC}]]
  pixels: 8..500
  pixel_bits: [1]
  word_bits: [8, 8, 8, 16, 32]
  delays: [[1], [1, 2], [1, 2, 3], [1, 4, 20], [1, 2, 3, 4, 5]]
  dictionary.lanes: [1, 2, 3, 4, 8, 8, 11, 16, 16]
  dictionary.engines: [1, 1, 2, 3, 4]
  dictionary.pipeline: [4, 4, 6, 10]
  dictionary.vigilance: [1, 1, 0.9]
  dictionary.recall_threshold: [0.5, 0.5, 0.6, 0.75, 1]
  dictionary.capacity core.net.association_capacity: 5..200
coded engines:
  <<: *coded
  designs: 3
  pixels: 16..200
  delays: [[1]]
  dictionary.lanes: [2, 4, 8]
  dictionary.engines: [6, 8, 12, 16]
  dictionary.capacity core.net.association_capacity: 40..400
grey coded: &grey_coded
  <<: *coded
  designs: 5
  pixels: 6..100
  pixel_bits: [8]
  delays: [[1], [1, 2]]
  dictionary.lanes: [1, 2, 3, 4, 8]
  dictionary.engines: [1, 1, 2]
  dictionary.weight_bits: [8, 8, 8, 4, 2, 1]
coded tagged:
  <<: *coded
  designs: 4
  core: [tagged]
  delays: [[1], [1, 2], [1, 2, 3]]
  core.net.place_capacity core.vote.place_capacity: 8..1000
  core.vote.counter_lanes: [1, 2, 4, 6, 8, 16]
coded tracker: &coded_tracker
  designs: 7
  topology: [coded]
  script: [[{learn: ABC}]]
  core: [tracker]
  pixels: 8..500
  pixel_bits: [1]
  dictionary.lanes: [1, 2, 4, 8, 11, 16, 16, 32]
  dictionary.engines: [1, 1, 2]
  dictionary.recall_threshold: [0.5, 0.5, 0.6, 0.75, 1]
  dictionary.capacity: 5..200
  core.vote.place_capacity: 10..4000
  core.vote.counter_lanes: [1, 2, 4, 5, 8, 16, 16, 32]
  core.vote.window: [1, 3, 16, 16, 40]
grey coded tracker:
  <<: *coded_tracker
  designs: 4
  pixels: 4..40
  pixel_bits: [8]
  dictionary.lanes: [1, 2, 3, 4]
  dictionary.weight_bits: [8, 4, 2, 1]
  dictionary.capacity: 5..60
  core.vote.place_capacity: 8..200
  core.vote.counter_lanes: [1, 2, 4]
coded ratios:
  <<: *coded_tracker
  designs: 1
  pixels: 30..130
  dictionary.lanes: [8, 16]
  dictionary.similarity: [pearson, cosine, euclidean]
  dictionary.recall_threshold: [0.5]
  dictionary.pipeline: [8, 16, 28]
  core.vote.counter_lanes: [2]
aligner: &aligner
  designs: 5
  topology: [aligner]
  script: [[{learn: ABC}]]
  pixels: 4..32
  pixel_bits: [8, 8, 8, 1]
  align.lanes: [1, 1, 2, 4]
  align.weight_bits: [8, 8, 4]
  align.cost_bits: [10, 14, 20, 28]
  align.capacity align.place_capacity: 20..300
  align.power: [0, 1, 1, 2, 2]
  align.level: [1]
  align.slope: [0, 0, 1, 2]
  align.centre: [0, 0, 1]
  align.warp: [0, 3, 40]
  align.edge: [0, 0, 9]
  align.forget: [0, 2, 4]
  align.neighbours: [1, 1, 2, 4]
  align.slack: [0, 0, 1, 2]
  align.share: [0, 5, 8]
  align.limit: [0, 100]
labelled aligner:
  <<: *aligner
  designs: 2
  script: [[{learn: ABC, label: a}, {learn: CBA, label: b}]]
  align.neighbours: [1]
  align.limit: [100, 268435455]
  align.label_capacity: 2..10
aligner networks:
  <<: *aligner
  designs: 3
  networks: [2, 2, 4]
  pixels: 2..12
  align.lanes: [1, 1, 2]
  align.cost_bits: [10, 14, 20]
  align.forecast: [0, 0, 2]
tally:
  designs: 4
  topology: [tally]
  script: [[{learn: ABC, label: a}, {learn: CBA, label: b}, {learn: DEF, label: c}]]
  pixels: 4..24
  delays: [[1], [20], [2, 7], [1, 40]]
  net.groups: 2..40
  net.vote_bits: [2, 4, 4, 6, 8]
  vote.label_capacity: 3..20
  vote.false_accepts: [1, 1, 0.1]
listening tally: &listening
  designs: 4
  topology: [tally]
  data: [{tones: {file: tones.wav, events: tones.txt}}]
  script: [[{learn: {data: tones}}]]
  networks: [1, 1, 2]
  net.groups: 2..40
  net.vote_bits: [2, 4, 6, 8]
  vote.parts: [1, 2, 3, 4, 8]
  vote.window: 8..100
  vote.label_capacity: 3..12
listener:
  designs: 2
  topology: [listener]
  data: [{tones: {file: tones.wav, events: tones.txt}}]
  script: [[{learn: {data: tones}}]]
  bank.bands: 4..32
  core.groups: 2..20
listening aligner:
  designs: 4
  topology: [aligner]
  data: [{tones: {file: tones.wav, events: tones.txt}}]
  script: [[{learn: {data: tones}}]]
  networks: [1, 1, 2]
  align.takes: [1, 2]
  align.lanes: [1, 1, 2]
  align.weight_bits: [8, 8, 4]
  align.cost_bits: [14, 20, 28]
  align.power: [1, 1, 2]
  align.level: [1]
  align.slope: [0, 0, 1]
  align.centre: [0, 0, 1]
  align.capacity align.place_capacity: 70..300
