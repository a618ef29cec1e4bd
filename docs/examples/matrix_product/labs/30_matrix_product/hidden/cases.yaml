format: 1
cases: [{set: wide}]
