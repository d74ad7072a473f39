// Plain C++ variables for expressions, with what the compiler makes of each.
#include "expect.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <type_traits>

// Records an integer's value, and the width and signedness that it is promoted to.
template <class T> void record(const char *kind, const char *text, T value) {
  std::fprintf(expectations, "%s\t%s\t%zu\t%d\t%s\n", text, kind, 8 * sizeof(T),
               std::is_signed<T>::value, std::to_string(value).c_str());
  std::fflush(expectations);
}

#define LEAF(...) record("leaf", #__VA_ARGS__, +(__VA_ARGS__))
#define FACT(...) record("fact", #__VA_ARGS__, +(__VA_ARGS__))

enum Color { RED = 1, GREEN = 5, BLUE = 300 };
enum Slope { DOWN = -2, UP = 2 };
enum Flags : uint32_t { LOW = 1, HIGH = 0x80000000 };
enum class Step : int8_t { BACK = -3, FORTH = 3 };
enum class Level : uint8_t { LEAST, MOST = 200 };
enum class Vague : int8_t { ONE = 1 };
typedef unsigned short Count;

struct Bits {
  unsigned low : 3;
  int negative : 5;
  bool flag : 1;
  Color color : 9;
  unsigned long wide : 40;
  long deep : 36;
  unsigned whole : 32;
};

struct First {
  long first = 11;
};

struct Second {
  int second = -22;
};

struct Record : First, Second {
  short part[3] = {-4, 9, 2};
  union {
    int overlaid = -7;
    unsigned char octet;
  };
  Bits bits = {5, -9, true, BLUE, 0xfedcba9876, -0x123456789, 0xf0000001};
  Record *next = nullptr;
  int &alias;
  static int instances;
  explicit Record(int &aliased) : alias(aliased) {
  }
};

int Record::instances = 2;

namespace space {
int depth = 6;
enum { HIDDEN = 3 };
} // namespace space

int ramp[256];
int calls = 0;

int count_call() {
  return ++calls;
}

static void scene() {
  for (int k = 0; k < 256; k++)
    ramp[k] = k;

  int i = 13, n = 8, minus = -5, zero = 0, large = 2000000000;
  signed char tiny = -100;
  unsigned char byte = 200;
  short half = -3000;
  Count count = 60000;
  unsigned u = 7, top = 4000000000;
  long wide = -123456789012, three = 3;
  unsigned long huge = 0xfedcba9876543210;
  size_t length = 9;
  bool yes = true;
  char letter = 'k';
  float quarter = 0.25F;
  double real = -2.75;
  long double extended = 1.5L;
  __int128 vast = 5;
  Color color = GREEN;
  Slope slope = DOWN;
  Flags flags = HIGH;
  Step step = Step::BACK;
  Level level = Level::MOST;
  auto hidden = space::HIDDEN; // so that the debug information has its enum
  Vague vague = Vague(-1);
  Record one(i), other(n), *link = &one, *null = nullptr;
  one.next = &other;
  other.part[1] = 77;
  Second *base = &one;
  int table[8] = {3, -1, 4, -1, 5, 9, -2, 6}, *middle = table + 4, **indirect = &middle;
  int &reference = minus;
  uint8_t octets[4] = {1, 2, 254, 255};

  LEAF(i), LEAF(n), LEAF(minus), LEAF(zero), LEAF(large), LEAF(tiny), LEAF(byte), LEAF(half);
  LEAF(count), LEAF(u), LEAF(top), LEAF(wide), LEAF(three), LEAF(huge), LEAF(length), LEAF(yes);
  LEAF(letter), LEAF(color), LEAF(slope), LEAF(flags), LEAF(reference), LEAF(space::depth);
  LEAF(one.first), LEAF(one.second), LEAF(one.part[0]), LEAF(one.overlaid), LEAF(one.octet);
  LEAF(one.alias), LEAF(link->next->part[1]), LEAF((*link).second), LEAF(base->second);
  LEAF(one.bits.low), LEAF(one.bits.negative), LEAF(one.bits.flag), LEAF(link->bits.wide);
  LEAF(one.bits.deep), LEAF(one.bits.whole), LEAF(one.bits.color), LEAF(*middle), LEAF(middle[-1]);
  LEAF(**indirect), LEAF(*(middle + 2)), LEAF((middle - table)), LEAF(octets[2]), LEAF(GREEN);
  LEAF(sizeof(Record)), LEAF(sizeof table), LEAF('a'), LEAF(true);

  float v[16];
  for (int k = 0; k < 16; k++)
    v[k] = k;
  double cube[2][3][2] = {{{1, 2}, {3, 4}, {5, 6}}, {{7, 8}, {9, 10}, {11, 12}}};
  bool mask[3] = {true, false, true};
  int64_t dims[2] = {2, 3};
  int steps[2] = {1, 2};
  std::array<short, 3> fixed = {-1, 2, 3};
  std::array<std::array<float, 2>, 2> square = {{{1, 2}, {3, 4}}};
  std::vector<float> samples = {0.5F, -1.5F, 2.5F}, none;
  std::vector<int64_t> sizes = {4, 2};
  std::vector<std::vector<int>> rows = {{1, 2, 3}, {4, 5, 6}}, ragged = {{1, 2}, {3}};
  std::vector<std::array<double, 2>> points = {{1, 2}, {3, 4}, {5, 6}};
  std::vector<long> columns[2] = {{1, 2}, {3, 4}};
  std::vector<bool> packed = {true, false};
  std::unique_ptr<float[]> owned(new float[4]{4, 3, 2, 1});
  std::map<std::string, std::vector<int>> named = {{"w", {1, 2}}};
  auto shared = std::make_shared<Record>(n);
  float *p = v;
  void *opaque = v;
  struct {
    float *p;
  } s;
  double minus_infinity = -INFINITY;
  std::memcpy(&s.p, &minus_infinity, sizeof s.p);

  expect("v", {16}, [&](auto at) { return v[at[0]]; });
  expect("cube", {2, 3, 2}, [&](auto at) { return cube[at[0]][at[1]][at[2]]; });
  expect("cube[1]", {3, 2}, [&](auto at) { return cube[1][at[0]][at[1]]; });
  expect("cube[:, 1]", {2, 2}, [&](auto at) { return cube[at[0]][1][at[1]]; });
  expect("cube.T", {2, 3, 2}, [&](auto at) { return cube[at[2]][at[1]][at[0]]; });
  expect("mask", {3}, [&](auto at) { return mask[at[0]]; });
  expect("octets", {4}, [&](auto at) { return octets[at[0]]; });
  expect("link->part", {3}, [&](auto at) { return link->part[at[0]]; });
  expect("fixed", {3}, [&](auto at) { return fixed[at[0]]; });
  expect("square", {2, 2}, [&](auto at) { return square[at[0]][at[1]]; });
  expect("samples", {3}, [&](auto at) { return samples[at[0]]; });
  expect("none", {0}, [&](auto at) { return none[at[0]]; });
  expect("rows", {2, 3}, [&](auto at) { return rows[at[0]][at[1]]; });
  expect("rows.T", {3, 2}, [&](auto at) { return rows[at[1]][at[0]]; });
  expect("rows.flatten()", {6}, [&](auto at) { return rows[at[0] / 3][at[0] % 3]; });
  expect("ragged[-1]", {1}, [&](auto at) { return ragged[1][at[0]]; });
  expect("points", {3, 2}, [&](auto at) { return points[at[0]][at[1]]; });
  expect("columns", {2, 2}, [&](auto at) { return columns[at[0]][at[1]]; });
  expect("*middle@3", {3}, [&](auto at) { return middle[at[0]]; });
  expect("*(float (*)[2][4])p", {2, 4}, [&](auto at) { return p[4 * at[0] + at[1]]; });

  FACT(samples.size() - 4), FACT(rows[1].back()), FACT(rows.at(0).front()), FACT(none.empty());
  FACT(sizes.data()[1]), FACT(shared->part[2]), FACT(shared.get()->second), FACT((int)owned[1]);
  FACT((int)step), FACT((int)level), FACT((int)Step::FORTH), FACT(step == Step::BACK);
  FACT((int)vague), FACT(space::HIDDEN), FACT((long)flags), FACT(flags > 0), FACT((long)HIGH),
      FACT((Color)5 == color);
  FACT((int)real), FACT((long)(real * wide)), FACT((int)(quarter * 10)), FACT((bool)quarter);
  FACT(real < minus), FACT((float)16777217 == 16777216), FACT(0.1F == 0.1), FACT((Count)minus);
  FACT(static_cast<unsigned char>(minus)), FACT(int(real)), FACT((int64_t)u - 8), FACT(010 + 0b11);
  FACT(((Second *)link)->second), FACT(static_cast<Record *>(base)->first), FACT(1'000);
  FACT(reinterpret_cast<int *>(link)[0]), FACT(((short *)table)[2]), FACT(&table[6] - middle);
  FACT((char *)middle - (char *)table), FACT(middle > &table[1]), FACT(!null), FACT(link != null);
  FACT(null && null->first), FACT(null ? null->first : 4), FACT(zero && i / zero),
      FACT(*(2 + middle));
  FACT(yes ? minus : u), FACT(one.bits.low - 6), FACT(sizeof(long) * minus), FACT(sizeof cube[0]);

  std::raise(SIGABRT);
}
