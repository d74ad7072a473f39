// Structs as teams write them. described.yaml describes each.
#include "expect.h"

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

template <class T> struct Image {
  int height, width;
  std::vector<T> pixels;
};
using Grey = Image<uint8_t>;

struct Blob {
  void *ptr;
  int64_t dims[4];
  int rank, kind;
};

namespace engine {
enum class Kind : uint8_t { Real, Short };
enum Place { kHost, kGpu };
struct Storage {
  std::unique_ptr<char[]> bytes;
  Place place;
  int ordinal;
};
struct Shaped {
  std::vector<int> sizes, steps;
};
class View : public Shaped {
public:
  virtual ~View() = default;
  std::shared_ptr<Storage> storage;
  size_t skip;
  Kind kind;
};
template <class T, int Rows, int Columns> struct Tile { std::array<T, Rows * Columns> cells; };
} // namespace engine

typedef struct {
  const float *base;
  unsigned rows : 12, columns : 12;
  long pitch;
} pitched_t;

template <class T> struct Range { T *first, *last; };

struct Rows {
  Range<float> all;
  float *first, *last;
  unsigned width;
};

template <class Sizes> struct Ranged {
  Range<float> values;
  Sizes sizes;
};

namespace sides {
struct Tall {
  int length;
};
struct Wide {
  int length;
};
template <int Number, class T> struct Slot { T held; };
} // namespace sides

struct Sided : sides::Tall, sides::Wide, sides::Slot<0, unsigned>, sides::Slot<1, float *> {
  float *cells;
};

enum class State { Closed, Open };

struct Cached {
  float *cells;
  int sizes[3], rank;
  bool is_computed;
};

struct Stream {
  State state;
  std::shared_ptr<float> cells;
};

template <class T, int... Sizes> struct Grid {
  T *cells;
  struct {
    short first, second;
  } unknown;
};

template <class Tag, int Count> struct Tagged { float *cells; };

struct Holder {
  Image<float> image;
  int frame;
};

static void scene() {
  float ramp[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  int8_t small[] = {-1, 2, -3, 4};
  Image<float> image{2, 3, {ramp, ramp + 6}}, shrunk{2, 3, {1}};
  const Grey grey{1, 2, {7, 255}};
  Blob blob{ramp, {2, 2, 3}, 3, 0}, bytes{small, {4}, 1, 1}, odd_kind{ramp, {2}, 1, 9};
  engine::View view, on_gpu;
  view.storage = std::make_shared<engine::Storage>();
  view.storage->bytes.reset(new char[sizeof ramp]);
  std::memcpy(view.storage->bytes.get(), ramp, sizeof ramp);
  view.sizes = {3, 2}, view.steps = {1, 4}, view.skip = 1, view.kind = engine::Kind::Real;
  on_gpu = view;
  on_gpu.storage.reset(new engine::Storage{std::make_unique<char[]>(64), engine::kGpu, 1});
  engine::Tile<short, 2, 3> tile{{1, 2, 3, 4, 5, 6}};
  pitched_t pitched{ramp + 8, 3, 2, -16};
  Holder holder{image, 5};
  Image<float> *pointer = &image;
  for (const char *name : {"image", "holder.image", "pointer"})
    expect(name, {2, 3}, [&](auto i) { return ramp[3 * i[0] + i[1]]; });
  expect("grey", {1, 2}, [&](auto i) { return grey.pixels[i[1]]; });
  expect("blob", {2, 2, 3}, [&](auto i) { return ramp[6 * i[0] + 3 * i[1] + i[2]]; });
  expect("bytes", {4}, [&](auto i) { return small[i[0]]; });
  expect("view", {3, 2}, [&](auto i) { return ramp[1 + i[0] + 4 * i[1]]; });
  expect("tile", {2, 3}, [&](auto i) { return tile.cells[i[0] + 2 * i[1]]; });
  expect("pitched", {3, 2}, [&](auto i) { return ramp[8 - 4 * i[0] + i[1]]; });

  Rows rows{{ramp, ramp + 12}, ramp + 3, ramp + 9, 3}, no_width{{ramp, ramp + 12}, ramp, ramp, 0};
  expect("rows", {2, 3}, [&](auto i) { return ramp[3 + 3 * i[0] + i[1]]; });
  long sizes[] = {3, 4};
  Ranged<Range<long>> ranged{{ramp, ramp + 12}, {sizes, sizes + 2}};
  Ranged<std::vector<int>> listed{{ramp, ramp + 12}, {3, 4}}, overrun{{ramp, ramp + 6}, {3, 4}};
  for (const char *name : {"ranged", "listed"})
    expect(name, {3, 4}, [&](auto i) { return ramp[4 * i[0] + i[1]]; });
  Sided sided{{2}, {3}, {4}, {ramp + 8}, ramp};
  expect("sided", {2, 3}, [&](auto i) { return ramp[8 - 4 * i[0] + i[1]]; });
  Cached cached{ramp, {9, 4, 9}, 2, true}, stale{ramp, {1, 1, 1}, 2, false};
  expect("cached", {4}, [&](auto i) { return ramp[i[0]]; });
  Stream open{State::Open, std::make_shared<float>(2.5)}, closed{State::Closed, open.cells};
  expect("open", {}, [&](auto) { return *open.cells; });
  Grid<float, -1, 3, -1> grid{ramp, {2, 1}};
  expect("grid", {2, 3, 1}, [&](auto i) { return ramp[3 * i[0] + i[1]]; });

  Tagged<std::make_index_sequence<400>, 3> long_named{ramp};
  Tagged<std::make_index_sequence<8000>, 3> named_beyond_the_limit{ramp};
  expect("long_named", {3}, [&](auto i) { return ramp[i[0]]; });

  auto &unconstructed_range = garbage<Ranged<Range<long>>>();
  auto &unconstructed = garbage<Image<float>>();
  auto &unconstructed_blob = garbage<Blob>();
  auto &unconstructed_view = garbage<engine::View>();
  std::raise(SIGABRT);
}
