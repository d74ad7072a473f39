// With WITH_CUDA it is CCCL's, and otherwise the standard library's.
#include "expect.h"

#ifdef WITH_CUDA
#include <cuda/std/mdspan>
#if CCCL_MAJOR_VERSION >= 3
#include <cuda/mdspan>
#endif
namespace library = cuda::std;
#else
#include <array>
#include <mdspan>
namespace library = std;
#endif

#include <sys/mman.h>

using library::dextents;
using library::extents;
using library::layout_left;
using library::layout_stride;
using library::mdspan;
constexpr size_t DYNAMIC = library::dynamic_extent;

template <class View> void expect_view(const char *name, View view) {
  std::vector<long> shape;
  for (size_t d = 0; d < view.rank(); d++)
    shape.push_back(long(view.extent(d)));
  expect(name, shape, [&](auto i) {
    library::array<long, View::rank()> index{};
    for (size_t d = 0; d < index.size(); d++)
      index.data()[d] = i[d];
    return view[index];
  });
}

#define EXPECT(x) expect_view(#x, x)

template <class Extents, class... Steps> auto stepping(Extents sizes, Steps... steps) {
  return layout_stride::mapping<Extents>(sizes, library::array<int, sizeof...(Steps)>{steps...});
}

template <class Inner> struct Doubling : Inner {
  using reference = float;
  float access(float *data, size_t i) const {
    return 2 * data[i];
  }
};

struct Record {
  int a, b;
};

static void scene() {
  float ramp[64];
  long longs[8];
  for (int i = 0; i < 64; i++)
    ramp[i] = float(i), longs[i % 8] = -i;
  mdspan<float, extents<size_t, 2, 3>> fixed(ramp);
  mdspan<const float, dextents<size_t, 3>> dynamic(ramp, 2, 3, 4);
  mdspan<float, extents<short, DYNAMIC, 3, DYNAMIC, 1>> mixed(ramp, 4, 2);
  mdspan<long, dextents<int, 1>> line(longs, 5);
  mdspan<float, extents<int>> scalar(ramp + 7);
  mdspan<float, dextents<int, 2>> empty;
  EXPECT(fixed), EXPECT(dynamic), EXPECT(mixed), EXPECT(line), EXPECT(scalar), EXPECT(empty);

  mdspan<float, dextents<int, 2>, layout_left> left(ramp, 3, 4);
  mdspan<float, extents<unsigned, 2, DYNAMIC, 2>, layout_left> mixed_left(ramp, 3);
  mdspan<float, extents<int, 2, 5>, layout_left> fixed_left(ramp);
  EXPECT(left), EXPECT(mixed_left), EXPECT(fixed_left);

  mdspan<float, dextents<long, 2>, layout_stride> strided(ramp,
                                                          stepping(dextents<long, 2>(2, 3), 2, 5));
  mdspan<float, extents<int, 2, 3>, layout_stride> fixed_strided(
      ramp, stepping(extents<int, 2, 3>(), 20, 3));
  using Mixed = extents<size_t, 2, DYNAMIC, 2>;
  mdspan<float, Mixed, layout_stride> mixed_strided(ramp, stepping(Mixed(3), 1, 12, 4));
  EXPECT(strided), EXPECT(fixed_strided), EXPECT(mixed_strided);

#if !defined(WITH_CUDA) || CCCL_MAJOR_VERSION >= 3
  mdspan<float, dextents<int, 1>, layout_left, library::aligned_accessor<float, 4>> aligned(ramp,
                                                                                            3);
  EXPECT(aligned);
#endif
#if CCCL_MAJOR_VERSION >= 3
  cuda::host_mdspan<float, dextents<int, 2>> on_host(ramp, 2, 2);
  cuda::device_mdspan<float, dextents<int, 2>> said_to_be_on_device(ramp, 2, 2);
  EXPECT(on_host);
  expect_view("said_to_be_on_device", on_host);
#endif

  // This is how CUDA reserves a device's addresses on the host.
  void *reserved = mmap(nullptr, 1 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mdspan<float, dextents<int, 2>> on_gpu(static_cast<float *>(reserved), 2, 2);
  mdspan<float, extents<int, 2>, library::layout_right, Doubling<library::default_accessor<float>>>
      doubling(ramp);
  mdspan<Record, extents<int, 2>> records(reinterpret_cast<Record *>(longs));
  auto &unconstructed = garbage<decltype(dynamic)>();
  std::raise(SIGABRT);
}
