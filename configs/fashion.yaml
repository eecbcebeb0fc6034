# Learns 60,000 images as one sequence, and replays it exactly from three noisy frames.
# They are Zalando Research's Fashion-MNIST training images, from the package dataset-fashion-mnist.
topology: mann
patterns: {file: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz}
script:
  - learn: {range: 0..59999}
  - recall: {range: 0..2}
    noise: 0.02
    expect: {range: 3..59999}
    expect_stop: end
