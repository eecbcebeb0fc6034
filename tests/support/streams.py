"""A made-up stream, for tests of listening."""

import math
import random


def gesture_stream(seed, events, labels):
    """Rows of three noisy channels, and `(first, last, label)` for each gesture among them."""
    generator = random.Random(seed)
    rows, marked = [], []

    def add(values):
        rows.append([round(value + generator.gauss(0, 0.05), 3) for value in values])

    for number in range(events + 1):
        for _ in range(generator.randint(70, 100)):
            add([0, 0, 0])
        if number == events:
            return rows, marked
        kind = number % len(labels)
        length = generator.randint(18, 22)
        marked.append((len(rows), len(rows) + length - 1, labels[kind]))
        for step in range(length):
            add(
                [math.sin((step + 1) / length * math.pi * ((channel + kind) % 3 + 1)) for channel in range(3)]
            )
