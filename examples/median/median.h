#ifndef MEDIAN_H
#define MEDIAN_H

typedef unsigned char Pixel;

enum { LARGEST_WINDOW = 7 };

/* Sets each of width by height pixels to the median of the k by k window whose corner is its place in `in`.
 */
void median_filter(const Pixel* in, Pixel* out, int stride, int width, int height, int k);

#endif
