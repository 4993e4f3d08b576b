#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "harness.h"

KERNEL(vectors) {
  // do: l[0].interchange(l[1]); l[0].tile(3, l[1])
  std::vector<u> first(a, a + 400), second(b, b + 400);
  std::vector<u>&out = first, &in = a == b ? first : second;
  const size_t rows = std::max(n, 0), columns = m;
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < columns; j++) out[i * columns + j] = in[j * rows + i] + 1;
  return mixed(0, first.data(), 1600);
}

KERNEL(nested_vectors) {
  // do: l[1].interchange(l[2])
  using Matrix = std::vector<std::vector<u>>;
  Matrix left(MAX(n, 1), std::vector<u>(b, b + 20)), right(20, std::vector<u>(c, c + 20)), own = left;
  Matrix& product = a == b ? left : own;
  for (size_t i = 0; i < product.size(); i++) {
    auto& row = product[i];
    for (int j = 0; j < m; j++)
      for (int k = 0; k < 20; k++) row[j] += left[i][k] * right[k][j];
  }
  return mixed(0, product.back().data(), 80);
}

KERNEL(spans_and_arrays) {
  // do: l[0].interchange(l[1])
  std::array<std::array<u, 20>, 20> table{};
  const std::span<u> values(a, 20);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < std::min(m, i + 3); j++) table[i][j] = values[std::max(j - 1, 0)] + table[i][j];
  return mixed(0, &table, sizeof table);
}

KERNEL(split_with_min) {
  // do: l[0].split(1, "n - 1")
  for (int i = 0; i < n; i++) a[i] = b[std::max(i - 1, 0)] + b[std::min(i + 1, n - 1)] * 3;
  return 0;
}

KERNEL(gathered) {
  // do: l[0].parallelize({minWork: 0})
  std::vector<u> from(b, b + 64), to(64);
  for (int i = 0; i < n; i++) to[i] = from[c[i] / 7 % 64 / 2];
  return mixed(0, to.data(), 256);
}

namespace {

class Plane {
public:
  Plane(u* cells, int width, int height) : cells_(cells), width_(width), height_(height) {}

  void scale(const u& factor) {
    // do: l[0].interchange(l[1])
    for (int column = 0; column < width_; column++)
      for (int row = 0; row < height_; row++) at(row, column) = at(row, column) * factor + 1;
  }

private:
  u& at(int row, int column) { return cells_[row * width_ + column]; }

  u* cells_;
  int width_, height_;
};

struct View {
  u& operator()(int row, int column) const { return cells[row * stride + column]; }
  u* cells;
  int stride;
};

}  // namespace

KERNEL(members) {
  Plane(a, m, n).scale(b[1]);
  return 0;
}

KERNEL(call_operator) {
  // do: l[0].interchange(l[1])
  const View to{a, m}, from{b, n};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) to(i, j) += from(j, i);
  return 0;
}
