# What a radius that is too small does to recall, and what a slow link does to the cycle count.
base: experiment.yaml
vary:
  net.radius: [5, 6]
  link.latency: [0, 100]
