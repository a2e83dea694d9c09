// Prints what this machine can do on all its cores: the bytes that a large copy reads and writes in
// a second, and then the floating-point operations of nothing but multiply-adds.

#include <omp.h>
#include <stdio.h>

enum { COUNT = 1 << 23, CHAINS = 12, STEPS = 1 << 22, TRIES = 20 };
typedef double Vector __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));

double source[COUNT], target[COUNT];
volatile double unknown = 0.5;

static double copy(void) {
  double offset = unknown;
#pragma omp parallel for
  for (int i = 0; i < COUNT; i++) target[i] = source[i] + offset;
  return sizeof source + sizeof target;
}

static double multiply_add(void) {
#pragma omp parallel
  {
    Vector factor = (Vector){} + unknown, chains[CHAINS];
    for (int i = 0; i < CHAINS; i++) chains[i] = factor + i;
    for (int step = 0; step < STEPS; step++)
      for (int i = 0; i < CHAINS; i++) chains[i] = chains[i] * factor + factor;
    for (int i = 0; i < CHAINS; i++)
      for (int lane = 0; lane < (int)(sizeof(Vector) / sizeof(double)); lane++)
        unknown += 0 * chains[i][lane];
  }
  return 2.0 * sizeof(Vector) / sizeof(double) * CHAINS * STEPS * omp_get_max_threads();
}

static double best_rate(double (*work)(void)) {
  double best = 0;
  for (int i = 0; i < TRIES; i++) {
    double start = omp_get_wtime(), amount = work(), rate = amount / (omp_get_wtime() - start);
    if (rate > best) best = rate;
  }
  return best;
}

int main(void) {
  for (int i = 0; i < COUNT; i++) source[i] = i;
  printf("%g %g\n", best_rate(copy), best_rate(multiply_add));
}
