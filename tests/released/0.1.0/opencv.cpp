// Two rows of two pixels with two channels, and a gap after each row.
#include <opencv2/core.hpp>

int main() {
  short values[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  cv::Mat pixels(2, 2, CV_16SC2, values, 6 * sizeof(short));
  __builtin_trap();
}
