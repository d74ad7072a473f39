#include "expect.h"

#include <Eigen/Geometry>
#include <Eigen/SparseCore>
#include <unsupported/Eigen/CXX11/Tensor>

using namespace Eigen;
using RowMatrix = Matrix<double, Dynamic, Dynamic, RowMajor>;

#define MATRIX(m) expect(#m, {m.rows(), m.cols()}, [&](auto i) { return m(i[0], i[1]); })
#define VECTOR(v) expect(#v, {v.size()}, [&](auto i) { return v(i[0]); })
#define SPARSE(m) expect(#m, {m.rows(), m.cols()}, [&](auto i) { return m.coeff(i[0], i[1]); })
#define INNER(x, inner)                                                                            \
  expect(#x, {x.inner.rows(), x.inner.cols()}, [&](auto i) { return x.inner(i[0], i[1]); })
#define CUBE(t) expect(#t, {2, 3, 4}, [&](auto i) { return t(i[0], i[1], i[2]); })

static void scene() {
  float ramp[64];
  for (int i = 0; i < 64; i++)
    ramp[i] = float(i);
  Matrix3f fixed;
  fixed << 1, 2, 3, 4, 5, 6, 7, 8, 9;
  MatrixXd dynamic = Map<MatrixXf>(ramp, 4, 5).cast<double>();
  RowMatrix row_major = dynamic;
  Matrix<int, 2, Dynamic> half_fixed = dynamic.topRows(2).cast<int>();
  Matrix<float, Dynamic, Dynamic, ColMajor, 4, 4> bounded = fixed.topRows(2);
  Matrix<half, 3, 3> halves = fixed.cast<half>();
  Matrix<bfloat16, Dynamic, Dynamic> bfloats = fixed.cast<bfloat16>();
  Array<bool, 3, 3> mask = fixed.array() > 4;
  ArrayXXf array = fixed.array() / 4;
  VectorXf column = Map<VectorXf>(ramp + 3, 5);
  RowVector3f lying(7, 8, 9);
  MatrixXf empty, one_column = column;
  Matrix2f aligned = fixed.topLeftCorner(2, 2); // LLDB can lose the length of its array
  MATRIX(aligned);
  MATRIX(fixed), MATRIX(dynamic), MATRIX(row_major), MATRIX(half_fixed), MATRIX(bounded);
  MATRIX(halves), MATRIX(bfloats), MATRIX(mask), MATRIX(array), MATRIX(empty), MATRIX(one_column);
  VECTOR(column), VECTOR(lying);

  auto block = fixed.block(1, 1, 2, 2);
  auto row = fixed.row(1);
  auto fixed_block = row_major.block<2, 3>(1, 2);
  auto row_major_column = row_major.col(2);
  auto block_of_block = dynamic.block(1, 1, 3, 4).block(1, 1, 2, 2);
  auto segment = column.segment(1, 3);
  auto transposed = dynamic.transpose();
  auto turned_block = dynamic.block(1, 2, 2, 3).transpose();
  auto block_of_turned = dynamic.transpose().block(1, 2, 3, 2);
  auto as_array = row_major.array();
  MATRIX(block), VECTOR(row), MATRIX(fixed_block), VECTOR(row_major_column), MATRIX(as_array);
  MATRIX(block_of_block), VECTOR(segment), MATRIX(transposed), MATRIX(turned_block);
  MATRIX(block_of_turned);

  Map<const Matrix<float, 2, 3, RowMajor>> map(ramp);
  Map<MatrixXf, 0, OuterStride<>> padded(ramp, 2, 3, OuterStride<>(5));
  Map<MatrixXf, 0, Stride<Dynamic, 2>> spread(ramp, 2, 3, Stride<Dynamic, 2>(9, 2));
  Map<MatrixXf, 0, InnerStride<2>> inner_only(ramp, 2, 3);
  Map<VectorXf, 0, InnerStride<>> every_third(ramp, 4, InnerStride<>(3));
  Map<RowVectorXf, 0, InnerStride<2>> every_other(ramp, 4);
  Ref<MatrixXd> ref = dynamic.block(1, 1, 2, 3);
  Ref<const MatrixXd> copying_ref = row_major;
  Ref<VectorXd, 0, InnerStride<>> strided_ref = row_major.col(1);
  auto row_of_map = spread.row(1);
  MATRIX(map), MATRIX(padded), MATRIX(spread), MATRIX(inner_only), MATRIX(ref);
  VECTOR(every_third), VECTOR(every_other), MATRIX(copying_ref), VECTOR(strided_ref);
  VECTOR(row_of_map);

  TensorMap<Tensor<float, 3>> tensor_map(ramp, 2, 3, 4);
  TensorMap<const Tensor<float, 3, RowMajor>> row_tensor_map(ramp, 2, 3, 4);
  Tensor<float, 3> tensor = tensor_map;
  Tensor<int, 3, RowMajor> row_tensor = row_tensor_map.cast<int>();
  CUBE(tensor_map), CUBE(row_tensor_map), CUBE(tensor), CUBE(row_tensor);

  TensorFixedSize<float, Sizes<2, 3, 4>> fixed_tensor = tensor_map;
  CUBE(fixed_tensor);

  auto diagonal = dynamic.diagonal();
  auto above = row_major.diagonal<2>();
  auto below = dynamic.diagonal(-1);
  auto past_the_corner = fixed.diagonal(3);
  auto diagonal_of_block = dynamic.block(1, 1, 3, 4).transpose().diagonal(1);
  auto part_of_diagonal = dynamic.diagonal().segment(1, 2);
  VECTOR(diagonal), VECTOR(above), VECTOR(below), VECTOR(past_the_corner);
  VECTOR(diagonal_of_block), VECTOR(part_of_diagonal);

  auto reshaped = dynamic.reshaped(2, 10);
  auto reshaped_by_rows = dynamic.reshaped<RowMajor>(10, 2);
  auto reshaped_row_major = row_major.reshaped(fix<5>, fix<4>);
  auto in_storage_order = row_major.reshaped<AutoOrder>(2, AutoSize);
  auto flattened_block = dynamic.block(1, 1, 2, 3).reshaped();
  auto block_of_reshaped = row_major.reshaped(2, 10).block(0, 3, 2, 4);
  auto diagonal_of_reshaped = row_major.reshaped(5, 4).diagonal(-1);
  auto row_of_reshaped = dynamic.reshaped(2, 10).row(1);
  MATRIX(reshaped), MATRIX(reshaped_by_rows), MATRIX(reshaped_row_major), MATRIX(in_storage_order);
  VECTOR(flattened_block), MATRIX(block_of_reshaped), VECTOR(diagonal_of_reshaped);
  VECTOR(row_of_reshaped);

  Quaterniond rotation(0.5, 0.1, 0.2, 0.3);
  Map<const Quaternionf> mapped_rotation(ramp + 4);
  expect("rotation", {4}, [&](auto i) { return rotation.coeffs()(i[0]); });
  expect("mapped_rotation", {4}, [&](auto i) { return mapped_rotation.coeffs()(i[0]); });
  Isometry3d pose = Translation3d(1, 2, 3) * rotation.normalized();
  AffineCompact2f compact = Translation2f(4, 5) * Scaling(2.0f, 3.0f);
  Transform<float, 2, Projective, RowMajor> projection(fixed);
  INNER(pose, matrix()), INNER(compact, matrix()), INNER(projection, matrix());

  SparseMatrix<double> being_filled(4, 5), no_elements(2, 3), no_size;
  being_filled.reserve(VectorXi::Constant(5, 3));
  being_filled.insert(3, 0) = 1.5;
  being_filled.insert(0, 2) = -2;
  being_filled.insert(2, 2) = 7;
  being_filled.insert(3, 4) = 4;
  SparseMatrix<double> sparse = being_filled;
  sparse.makeCompressed();
  SparseMatrix<float, RowMajor, long> sparse_by_rows = sparse.cast<float>();
  Map<const SparseMatrix<double>> sparse_map(4, 5, 4, sparse.outerIndexPtr(),
                                             sparse.innerIndexPtr(), sparse.valuePtr());
  SPARSE(being_filled), SPARSE(sparse), SPARSE(sparse_by_rows), SPARSE(sparse_map);
  Ref<SparseMatrix<double>> sparse_ref = being_filled.middleCols(2, 3);
  Ref<const SparseMatrix<double, RowMajor>> copying_sparse_ref = sparse;
  SPARSE(no_elements), SPARSE(no_size), SPARSE(sparse_ref), SPARSE(copying_sparse_ref);
  SparseMatrix<float> vast(1000000, 100000);
  vast.insert(765432, 54321) = NAN;
  vast.insert(5, 99999) = 3;
  SparseMatrix<double> bad_index = sparse;
  bad_index.innerIndexPtr()[1] = 9;

  Vector2cf complexes(std::complex<float>(1, 2), std::complex<float>(3, -4));
  auto sum = fixed + fixed;
  auto block_of_sum = (fixed + fixed).block(0, 0, 2, 2);
  auto &unconstructed = garbage<MatrixXd>();
  auto &unconstructed_tensor = garbage<Tensor<float, 3>>();
  auto &unconstructed_view = garbage<decltype(block_of_block)>();
  auto &unconstructed_sparse = garbage<SparseMatrix<double>>();
  auto &unconstructed_diagonal = garbage<decltype(below)>();
  auto &unconstructed_reshaped = garbage<decltype(reshaped)>();
  std::raise(SIGABRT);
}
