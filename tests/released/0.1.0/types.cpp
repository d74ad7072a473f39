// A variable for each entry of types.yaml, and some plain memory for raw views.
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

float ramp[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
float scratch[4];
int8_t small[4] = {-1, 2, -3, 4};
uint16_t halves[2] = {0x3e00, 0xc000};

template <class T> struct Image {
  int height, width;
  std::vector<T> pixels;
};
struct Older {
  float *buffer;
  int length;
};
struct Newer {
  float *values;
  int length;
};
struct Inline {
  short cells[2][3];
};
template <class T, int Rows, int Columns> struct Tile { std::array<T, Rows * Columns> cells; };
struct Spanned {
  std::span<float> cells;
  std::span<const int> sizes;
};
struct Owned {
  std::unique_ptr<float[]> cells;
  std::array<long, 2> sizes;
};
struct Shared {
  std::shared_ptr<float> cell;
};
struct Handle {
  uintptr_t address;
  int sizes[2];
};
struct Counted {
  void *data;
  const int64_t *sizes, *steps;
  int rank, code;
};
struct Pitched {
  float *base;
  unsigned rows : 12, columns : 12;
  long pitch, skip;
};
struct Bytewise {
  char *base;
  std::vector<int> sizes, steps;
};
struct Ordered {
  float *data;
  bool is_fortran;
};
template <class T> struct Erased { void *data; };
template <class T, int Rows, int Columns> struct Traits {};
template <class Of> struct Traited { void *data; };
struct Overridden {
  float *data;
};
struct Aliased {
  float *data;
};
struct Hidden {
  float *data;
};
struct Late {
  float *data;
};
typedef struct {
  float *data;
} unnamed_t;

namespace engine {
enum class Kind : uint8_t { Real, Small };
enum Place { kHost, kGpu };
struct Storage {
  void *planes[2];
  Place place;
  int ordinal;
};
struct Shaped {
  std::vector<int> sizes, steps;
};
struct View : Shaped {
  std::shared_ptr<Storage> storage;
  size_t skip;
  Kind kind;
};
struct Remote {
  float *data;
};
template <Kind kind> struct Tagged { void *data; };
} // namespace engine

struct Model {
  static const int kRows;
};
const int Model::kRows = 1;

static engine::View view_of(void *data, engine::Kind kind, engine::Place place) {
  auto storage = std::make_shared<engine::Storage>(engine::Storage{{nullptr, data}, place, 1});
  return {{{2}, {2}}, storage, 1, kind};
}

void never_reached() {
}

int main() {
  using engine::Kind;
  const int two_by_two[] = {2, 2};
  const int64_t sizes[] = {2, 2}, steps[] = {1, 4};
  Image<float> image{2, 3, {ramp, ramp + 6}};
  const Image<uint8_t> grey{1, 2, {7, 255}};
  Older older{ramp, 2};
  Newer newer{ramp + 1, 3};
  Inline inside{{{1, 2, 3}, {4, 5, 6}}};
  Tile<short, 2, 3> tile{{1, 2, 3, 4, 5, 6}};
  Spanned spanned{{ramp + 2, 4}, two_by_two};
  Owned owned{std::unique_ptr<float[]>(new float[2]{8, 9}), {2, 1}};
  Shared shared{std::make_shared<float>(2.5F)};
  Handle handle{reinterpret_cast<uintptr_t>(halves), {1, 2}};
  Counted counted{ramp, sizes, steps, 2, 0}, packed{small, sizes, nullptr, 2, 16};
  Pitched pitched{ramp, 3, 2, -16, 32};
  Bytewise bytewise{reinterpret_cast<char *>(small), {2}, {1}};
  Ordered by_row{ramp, false}, by_column{ramp, true};
  Erased<int8_t> erased{small};
  Traits<float, 1, 3> traits;
  Traited<decltype(traits)> traited{ramp};
  Overridden overridden{ramp};
  Aliased aliased{ramp + 4};
  Hidden hidden{ramp};
  Late late{ramp};
  unnamed_t unnamed{ramp + 9};
  engine::View view = view_of(ramp, Kind::Real, engine::kHost),
               narrow = view_of(small, Kind::Small, engine::kHost),
               on_gpu = view_of(ramp, Kind::Real, engine::kGpu), dense = view;
  dense.steps.clear();
  engine::Remote remote{ramp};
  engine::Tagged<Kind::Small> tagged{small};

  float *buffers[] = {ramp, ramp + 4, ramp + 8};
  std::vector<double> weights{0.5, 1.5};
  int i = 0, n = 2, rows = 2, cols = 3, minus = -3;
  __builtin_trap();
}
