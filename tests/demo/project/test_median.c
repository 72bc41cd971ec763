#include <stdio.h>

#include "median.h"

int main(void)
{
    double odd = stats_median((double[]){ 1, 2, 9 }, 3);
    double even = stats_median((double[]){ 1, 2, 4, 9 }, 4);

    printf("median of 1 2 9: expected 2, got %g\n", odd);
    printf("median of 1 2 4 9: expected 3, got %g\n", even);
    return odd != 2 || even != 3;
}
