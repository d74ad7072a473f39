# Built in. Options is 1 for RowMajor, plus 2 for DontAlign.
types:
  - match: Eigen::Tensor<*>
    data: m_storage.m_data
    shape: {array: m_storage.m_dimensions.values|m_storage.m_dimensions._M_elems, count: $2}
    order: {member: $3, values: &orders {0: column, 1: row, 2: column, 3: row}}
  - match: Eigen::TensorMap<Eigen::Tensor<*>*>
    data: m_data
    shape: {array: m_dimensions.values|m_dimensions._M_elems, count: $1.$2}
    order: {member: $1.$3, values: *orders}
