# All 60,000 Fashion-MNIST training images (Zalando Research; the package dataset-fashion-mnist) as one sequence,
# replayed exactly from three noisy frames.
topology: mann
patterns: {file: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz}
script:
  - learn: {range: 0..59999}
  - recall: {range: 0..2}
    noise: 0.02
    expect: {range: 3..59999}
    expect_stop: end
