// GCC's omp.h is written for GCC alone. Host code is only parsed here, so the
// common declarations are enough.
#pragma once

extern "C" {
double omp_get_wtime();
int omp_get_max_threads();
int omp_get_num_procs();
int omp_get_num_threads();
int omp_get_thread_num();
int omp_in_parallel();
void omp_set_dynamic(int);
void omp_set_nested(int);
void omp_set_num_threads(int);
}
