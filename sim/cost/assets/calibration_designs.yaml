# The designs that `tapline calibrate` measures. Each group draws so many `designs`, with one value for each key: an
# item of its list, or a number from its range. A key is one that `--set` takes, or `script`, or `pixels` for the size
# of the frames. Keys that share a line get the same value. Capacities set the sizes, so the script can be short.
plain: &plain
  designs: 10
  topology: [mann]
  script: [[{learn: ABC}]]
  pixels: 6..64
  pixel_bits: [1]
  word_bits: [8, 8, 8, 16]
  delays: [[1], [2], [7], [1, 2], [3, 12]]
  line.bus: [1, 3, 4, 8, 16, 16]
  net.bus: [1, 3, 4, 8, 16, 16]
  net.lanes: [1, 2, 3, 4, 8, 11, 16, 16]
  vote.lanes: [1, 3, 4, 8, 16, 16]
  net.engines: [1, 1, 1, 2]
  net.pipeline: [4, 6, 8, 8, 12]
  net.similarity: [manhattan]
  net.recall_threshold: [0.5, 0.6, 0.75, 1]
  net.capacity net.association_capacity: 5..150
  net.when_full: [refuse, refuse, evict]
  vote.confidence: [1/2, 2/3, 1]
ratios: &ratios
  <<: *plain
  designs: 11
  pixels: 6..40
  delays: [[1]]
  net.engines: [1]
  net.pipeline: [4, 6, 8, 8, 8, 12, 16, 28]
  net.similarity: [pearson, pearson, cosine, euclidean]
  net.recall_threshold: [0.3, 0.5, 0.8]
grey: &grey
  <<: *plain
  designs: 8
  pixels: 4..8
  pixel_bits: [8]
  delays: [[1], [2]]
  net.lanes: [1, 2, 3, 4]
  net.engines: [1]
  net.similarity: [manhattan, manhattan, euclidean]
  net.weight_bits: [8, 8, 8, 6, 4, 2]
grey pearson: &grey_ratio
  <<: *grey
  designs: 1
  pixels: [4]
  delays: [[1]]
  net.lanes: [1]
  net.similarity: [pearson]
  net.recall_threshold: [0.5]
  net.weight_bits: [8]
grey cosine: {<<: *grey_ratio, net.similarity: [cosine]}
tagged: &tagged
  <<: *plain
  designs: 6
  topology: [tagged]
  pixels: 6..32
  net.engines: [1]
  net.when_full: [refuse]
  net.place_capacity vote.place_capacity: 8..1000
  vote.counter_lanes: [1, 2, 4, 8, 16, 16, 32]
tracker: &tracker
  <<: *tagged
  designs: 8
  topology: [tracker]
  delays: [[1]]
  vote.window: [1, 3, 3, 8]
  vote.engines: [1, 1, 2]
grey tracker: {<<: *tracker, designs: 1, pixels: 4..8, pixel_bits: [8], net.lanes: [2]}
coded: &coded
  designs: 9
  topology: [coded]
  script: [[{learn: ABC}]]
  pixels: 8..500
  pixel_bits: [1]
  word_bits: [8, 8, 8, 16, 32]
  delays: [[1], [1, 2], [1, 2, 3], [1, 4, 20], [1, 2, 3, 4, 5]]
  dictionary.lanes: [1, 2, 3, 4, 8, 8, 11, 16, 16]
  dictionary.engines: [1, 1, 1, 2, 4]
  dictionary.pipeline: [4, 4, 6, 10]
  dictionary.vigilance: [1, 1, 0.9]
  dictionary.recall_threshold: [0.5, 0.5, 0.6, 0.75, 1]
  dictionary.capacity core.net.association_capacity: 5..200
grey coded: &grey_coded
  <<: *coded
  designs: 7
  pixels: 8..100
  pixel_bits: [8]
  delays: [[1], [1, 2]]
  dictionary.lanes: [1, 2, 3, 4, 8]
  dictionary.engines: [1, 1, 2]
  dictionary.weight_bits: [8, 8, 8, 5, 4, 1]
coded tagged:
  <<: *coded
  designs: 5
  core: [tagged]
  delays: [[1], [1, 2], [1, 2, 3]]
  core.net.place_capacity core.vote.place_capacity: 8..1000
  core.vote.counter_lanes: [1, 2, 4, 8, 16, 16]
coded tracker: &coded_tracker
  designs: 10
  topology: [coded]
  script: [[{learn: ABC}]]
  core: [tracker]
  pixels: 8..500
  pixel_bits: [1]
  dictionary.lanes: [1, 2, 4, 8, 11, 16, 16, 32, 64]
  dictionary.recall_threshold: [0.5, 0.5, 0.6, 0.75, 1]
  dictionary.capacity: 5..200
  core.vote.place_capacity: 16..4000
  core.vote.counter_lanes: [1, 2, 4, 8, 16, 16, 32]
  core.vote.window: [1, 3, 3, 8]
coded ratios:
  <<: *coded_tracker
  designs: 3
  pixels: 30..130
  dictionary.lanes: [8, 16]
  dictionary.similarity: [pearson, cosine, euclidean]
  dictionary.recall_threshold: [0.5]
  dictionary.pipeline: [8, 16, 28]
  core.vote.counter_lanes: [2]
