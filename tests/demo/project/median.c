#include "median.h"

double stats_median(const double *sorted, size_t count)
{
    return sorted[count / 2];
}
