#include "expect.h"

#include <opencv2/core.hpp>

#define PLANE(m, T) expect(#m, {m.rows, m.cols}, [&](auto i) { return m.at<T>(i[0], i[1]); })
#define IMAGE(m)                                                                                   \
  expect(#m, {m.rows, m.cols, 3}, [&](auto i) { return m.at<cv::Vec3b>(i[0], i[1])[i[2]]; })

static void scene() {
  cv::Mat image(16, 16, CV_8UC3), floats(3, 4, CV_32F), shorts(2, 2, CV_16S), halves;
  cv::Mat volume(std::vector<int>{2, 3, 4}, CV_64F);
  for (cv::Mat *each : {&image, &floats, &shorts, &volume})
    cv::randu(*each, -100, 100);
  floats.convertTo(halves, CV_16F);
  cv::Mat widened, empty;
  halves.convertTo(widened, CV_32F);
  cv::Mat region = image(cv::Rect(1, 2, 3, 2)), column = floats.col(2), diagonal = floats.diag();
  cv::Mat slab = volume(std::vector<cv::Range>{{0, 2}, {1, 3}, {1, 4}});
  cv::Mat_<float> typed = floats;
  float own[] = {1, 2, 0, 3, 4, 0};
  cv::Mat borrowed(2, 2, CV_32F, own, 3 * sizeof(float));
  IMAGE(image), IMAGE(region), PLANE(floats, float), PLANE(shorts, short), PLANE(column, float);
  PLANE(diagonal, float), PLANE(typed, float), PLANE(borrowed, float), PLANE(empty, float);
  expect("halves", {3, 4}, [&](auto i) { return widened.at<float>(i[0], i[1]); });
  expect("volume", {2, 3, 4}, [&](auto i) { return volume.at<double>(i[0], i[1], i[2]); });
  expect("slab", {2, 2, 3}, [&](auto i) { return slab.at<double>(i[0], i[1], i[2]); });
  auto &unconstructed = garbage<cv::Mat>();
  std::raise(SIGABRT);
}
