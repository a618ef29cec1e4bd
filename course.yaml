format: 1
title: CUDA programming

# The grade of record. A report made with anything else says "practice".
backend: sim
nvcc: "13.0"
seed: 7
