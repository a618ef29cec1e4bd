format: 1
title: Product of two matrices

steps:
  - id: 1_product
    title: Read two matrices, print their product
    points: 100
    sources: [main.cpp]
    given_sources: [matrix_io.cpp]
    data: data/$set
    program:
      arguments: [a.txt, b.txt]
      expected: product.txt
      tolerance: {absolute: 1e-4, relative: 1e-4}
      ignore_lines:
        - Time
    cases: [{set: tiny}, {set: ragged}]
    rules:
      - counter: flops
        at_least: 8000
        reason: The kernels should do all of the arithmetic.
    hints:
      - Which row and which column belong to one thread?
