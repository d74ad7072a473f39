#include "expect.h"

#if __has_include(<xtensor/containers/xarray.hpp>) && __cplusplus >= 202002L // from 0.26 on
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/containers/xarray.hpp>
#include <xtensor/containers/xfixed.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/views/xview.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xarray.hpp>
#include <xtensor/xfixed.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xview.hpp>
#endif

#include <string>

using namespace xt::placeholders;
using xt::all;
using xt::range;
constexpr auto BY_COLUMNS = xt::layout_type::column_major;

#define EXPECT(x)                                                                                  \
  expect(#x, {x.shape().begin(), x.shape().end()},                                                 \
         [&](auto i) { return x.element(i.begin(), i.end()); })

// Reading a view may make it compute its strides, so a copy is read.
#define EXPECT_VIEW(x) [](auto x) { EXPECT(x); }(x)

static void scene() {
  std::vector<float> ramp(20);
  for (int i = 0; i < 20; i++)
    ramp[i] = float(i);
  std::vector<size_t> shape{4, 5};
  auto adapted = xt::adapt(ramp, shape);
  auto adapted_pointer =
      xt::adapt(ramp.data() + 2, 6, xt::no_ownership(), std::array<size_t, 2>{2, 3});
  auto adapted_with_strides = xt::adapt(ramp.data(), 4, xt::no_ownership(),
                                        std::vector<size_t>{2, 2}, std::vector<size_t>{1, 2});
  auto adapted_fixed = xt::adapt(ramp.data(), xt::xshape<2, 2>());
  EXPECT(adapted), EXPECT(adapted_pointer), EXPECT(adapted_with_strides), EXPECT(adapted_fixed);

  long *longs = new long[2]{7, 8};
  auto owning = xt::adapt(longs, 2, xt::acquire_ownership(), std::vector<size_t>{2});
  auto owning_alone = xt::adapt(new long[1]{9}, 1, xt::acquire_ownership(), std::vector<size_t>{1});
  std::array<int, 4> few{1, 2, 3, 4};
  auto adapted_array = xt::adapt(few, std::array<size_t, 2>{2, 2});
  EXPECT(owning), EXPECT(owning_alone), EXPECT(adapted_array);

  xt::xarray<double> array = adapted, scalar = 2.5, resized = adapted;
  xt::xarray<int, BY_COLUMNS> by_columns = adapted;
  xt::xarray<unsigned long> of_rank_six = xt::ones<unsigned long>({1, 2, 1, 1, 2, 1});
  xt::xarray<bool> mask = array > 7;
  xt::xtensor<float, 2> tensor = adapted, empty;
  xt::xtensor_fixed<short, xt::xshape<2, 3>> fixed = {{1, 2, 3}, {4, 5, 6}};
  xt::xtensor_fixed<float, xt::xshape<2, 3>, BY_COLUMNS> fixed_by_columns = fixed;
  EXPECT(array), EXPECT(scalar), EXPECT(by_columns), EXPECT(of_rank_six), EXPECT(mask);
  EXPECT(tensor), EXPECT(empty), EXPECT(fixed), EXPECT(fixed_by_columns);

  auto stepped = xt::view(array, range(0, 4, 2), range(1, 5));
  auto row = xt::view(tensor, 2);
  auto last_column = xt::view(by_columns, all(), -1);
  auto reversed = xt::view(array, range(_, _, -1), range(4, 0, -2));
  auto with_new_axis = xt::view(fixed, all(), xt::newaxis(), range(1, _));
  auto kept = xt::view(array, xt::keep(3, 0), xt::keep(0, -1, 2));
  auto dropped = xt::view(array, xt::drop(1, 2), range(1, 3));
  auto view_of_view = xt::view(kept, 1, range(_, _, -1));
  EXPECT_VIEW(stepped), EXPECT_VIEW(row), EXPECT_VIEW(last_column), EXPECT_VIEW(reversed),
      EXPECT_VIEW(with_new_axis);
  EXPECT_VIEW(kept), EXPECT_VIEW(dropped), EXPECT_VIEW(view_of_view);

  auto strided = xt::strided_view(array, {range(1, 4, 2), xt::newaxis(), range(_, _, -2)});
  auto transposed = xt::transpose(tensor);
  auto transposed_view = xt::transpose(xt::view(array, range(1, 3), range(2, 5)));
  auto reshaped = xt::reshape_view(by_columns, {2, 10});
  auto transposed_pick = xt::transpose(kept);
  EXPECT(strided), EXPECT(transposed), EXPECT(transposed_view), EXPECT(reshaped);
  auto transposed_fixed = xt::transpose(fixed);
  auto transposed_adaptor = xt::transpose(adapted);
  auto transposed_pointer = xt::transpose(adapted_pointer);
  EXPECT(transposed_pick), EXPECT(transposed_fixed), EXPECT(transposed_adaptor),
      EXPECT(transposed_pointer);

  // The name of a strided view's type has that of what it views twice, so these have long ones.
  auto turned_back = xt::transpose(transposed);
  auto turned_again = xt::transpose(turned_back);
  auto mirrored = xt::view(turned_again, all(), range(_, _, -1));
  auto reshaped_turn = xt::reshape_view(transposed, {2, 10});
  auto reshaped_rows = xt::reshape_view(array, {10, 2});
  auto turned_reshape = xt::transpose(reshaped_rows);
  auto cut_reshape = xt::strided_view(reshaped_rows, {range(3, 9, 2), 1});
  auto reshaped_to_fixed = xt::reshape_view(tensor, xt::xshape<10, 2>());
  auto flipped = xt::flip(turned_reshape, 1);
  auto flat = xt::flatten(tensor);
  auto every_third = xt::strided_view(flat, {range(1, _, 3)});
  EXPECT_VIEW(mirrored), EXPECT(reshaped_turn), EXPECT(turned_reshape), EXPECT(cut_reshape);
  EXPECT(reshaped_to_fixed), EXPECT(flipped), EXPECT(flat), EXPECT(every_third);

  auto of_resized = xt::view(resized, range(2, 4));
  resized.resize({2, 2});
  auto sum = array + array;
  auto view_of_sum = xt::view(array + array, 1);
  auto turned_sum = xt::transpose(transposed + transposed);
  xt::xarray<std::string> words;
  auto &unconstructed = garbage<xt::xarray<double>>();
  auto &unconstructed_tensor = garbage<xt::xtensor<float, 2>>();
  auto &unconstructed_view = garbage<decltype(stepped)>();
  std::raise(SIGABRT);
}
