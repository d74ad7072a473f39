types:
  - {match: Grid, data: cells, shape: [rows, columns]}
  - {match: GridOf<*>, data: cells, shape: [rows, columns], dtype: $1}
