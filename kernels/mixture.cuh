// Mixtures of log-normal waits. A row of parameters is [weight logits | means | raw log deviations].
#pragma once

#include "common.cuh"

constexpr float MIN_CLOCK_WEIGHT = 1e-30f;
constexpr float LOG_DEVIATION_BOUND = 3, INVERSE_ROOT_TWO_PI = 0.3989422804f, LOWEST = -3e38f;

DEVICE float boundLogDeviation(float raw) { return LOG_DEVIATION_BOUND * tanhf(raw * (1 / LOG_DEVIATION_BOUND)); }

// The normal tail beyond |score| over exp(-score * score / 2), by the polynomial of NormalTail.java.
DEVICE float computeScaledTail(float score) {
  constexpr float COEFFICIENTS[] = {0.019782078f, -0.08087761f, 0.09559761f, -0.031718023f, 0.06369939f,
                                    0.05897506f,  0.081603125f, 0.09346636f, 0.09973643f,   0.099735565f};
  float t = __fdividef(1, fmaf(0.25f, fabsf(score), 1)), sum = COEFFICIENTS[0];
#pragma unroll
  for (int i = 1; i < static_cast<int>(sizeof(COEFFICIENTS) / sizeof(float)); i++) sum = fmaf(sum, t, COEFFICIENTS[i]);
  return sum * t;
}

// One weighted component at a standard score. The exponents of its density and survival are stored separately, so that
// scores of any size neither underflow nor cancel.
struct Component {
  float score, densityExponent, survivalExponent;

  DEVICE Component(float logWeight, float standardScore)
      : score(standardScore),
        densityExponent(fmaf(-0.5f * score, score, logWeight)),
        survivalExponent(score > 0 ? densityExponent : logWeight) {}

  // x is the survival and y the Gaussian factor, both divided by exp(survivalExponent).
  DEVICE float2 computeFactors() const {
    float tail = computeScaledTail(score), gaussian = __expf(-0.5f * score * score);
    return score > 0 ? float2{tail, 1} : float2{1 - tail * gaussian, gaussian};
  }
};

// A running sum of factor * exp(exponent), held as sum * exp(maxExponent).
struct ScaledSum {
  float maxExponent = LOWEST, sum = 0;

  DEVICE void add(float exponent, float factor) {
    float ratio = __expf(-fabsf(exponent - maxExponent));
    sum = exponent > maxExponent ? sum * ratio + factor : sum + factor * ratio;
    maxExponent = fmaxf(maxExponent, exponent);
  }
};

// The log hazard of the standardised log wait, by one thread. The weights' normaliser cancels.
DEVICE float computeLogHazard(const float* parameters, int componentCount, float logWait) {
  ScaledSum density, survival;
#pragma unroll 4
  for (int i = 0; i < componentCount; i++) {
    float precision = expf(-boundLogDeviation(parameters[2 * componentCount + i]));
    Component component(parameters[i], (logWait - parameters[componentCount + i]) * precision);
    density.add(component.densityExponent, precision);
    survival.add(component.survivalExponent, component.computeFactors().x);
  }
  return (density.maxExponent - survival.maxExponent) + logf(INVERSE_ROOT_TWO_PI * density.sum / survival.sum);
}

// One mixture and its gradient, shared by `laneCount` neighbouring lanes. Each keeps COUNT components in registers,
// and those past the last have no weight. All lanes of a warp make every call together.
template <int COUNT>
class Mixture {
  struct ComponentState {
    float logWeight, mean, precision, logDeviation;
    float score, survival, gaussian;  // at the latest wait; the last two are over exp(maxExponent)
    float logitGradient, meanGradient, logDeviationGradient;
  } states[COUNT];
  int componentCount, laneCount;
  float survivalSum, weightSum = 0;

  DEVICE int getColumn(int i) const { return i * laneCount + (getLane() & (laneCount - 1)); }

 public:
  // Without parameters, the lanes only take part in the warp's collectives.
  DEVICE Mixture(const float* parameters, int componentCount, int laneCount)
      : componentCount(parameters ? componentCount : 0), laneCount(laneCount) {
    float maxExponent = LOWEST, sum = 0;
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      ComponentState& state = states[i] = {LOWEST};
      if (getColumn(i) < this->componentCount) {
        const float* first = parameters + getColumn(i);
        state = {first[0], first[componentCount], 0, first[2 * componentCount]};
      }
      maxExponent = fmaxf(maxExponent, state.logWeight);
    }
    maxExponent = maxOverLanes(maxExponent, laneCount);
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      ComponentState& state = states[i];
      state.logDeviation = boundLogDeviation(state.logDeviation);
      state.precision = expf(-state.logDeviation);
      sum += __expf(state.logWeight -= maxExponent);
    }
    float logSum = logf(sumOverLanes(sum, laneCount));
#pragma unroll
    for (int i = 0; i < COUNT; i++) states[i].logWeight -= logSum;
  }

  DEVICE float computeLogSurvival(float standardLogWait) {
    float maxExponent = LOWEST, sum = 0;
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      ComponentState& state = states[i];
      state.score = (standardLogWait - state.mean) * state.precision;
      maxExponent = fmaxf(maxExponent, Component(state.logWeight, state.score).survivalExponent);
    }
    maxExponent = maxOverLanes(maxExponent, laneCount);
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      ComponentState& state = states[i];
      Component component(state.logWeight, state.score);
      float2 factors = component.computeFactors();
      float magnitude = __expf(component.survivalExponent - maxExponent);
      sum += state.survival = magnitude * factors.x;
      state.gaussian = magnitude * factors.y;
    }
    survivalSum = sumOverLanes(sum, laneCount);
    return maxExponent + logf(survivalSum);
  }

  // Adds `weight` times the gradient of the latest log survival.
  DEVICE void addSurvivalGradient(float weight) {
    if (weight == 0) return;
    float scale = __fdividef(weight, survivalSum);
    weightSum += weight;
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      ComponentState& state = states[i];
      float scoreTerm = scale * INVERSE_ROOT_TWO_PI * state.gaussian;
      state.logitGradient += scale * state.survival;
      state.meanGradient += scoreTerm * state.precision;
      state.logDeviationGradient += scoreTerm * state.score;
    }
  }

  // The same for the log density at the latest wait.
  DEVICE void addDensityGradient(float weight) {
    float densities[COUNT], maxExponent = LOWEST, sum = 0;
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      densities[i] = Component(states[i].logWeight, states[i].score).densityExponent;
      maxExponent = fmaxf(maxExponent, densities[i]);
    }
    maxExponent = maxOverLanes(maxExponent, laneCount);
#pragma unroll
    for (int i = 0; i < COUNT; i++) sum += densities[i] = states[i].precision * __expf(densities[i] - maxExponent);
    sum = sumOverLanes(sum, laneCount);
    if (weight == 0) return;
    float scale = __fdividef(weight, sum);
    weightSum += weight;
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      ComponentState& state = states[i];
      float part = scale * densities[i];
      state.logitGradient += part;
      state.meanGradient += part * state.score * state.precision;
      state.logDeviationGradient += part * (state.score * state.score - 1);
    }
  }

  DEVICE void replaceWithGradient(float* parameters) const {
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      if (getColumn(i) >= componentCount) break;
      const ComponentState& state = states[i];
      float *first = parameters + getColumn(i), bounded = state.logDeviation * (1 / LOG_DEVIATION_BOUND);
      first[0] = state.logitGradient - weightSum * __expf(state.logWeight);
      first[componentCount] = state.meanGradient;
      first[2 * componentCount] = state.logDeviationGradient * (1 - bounded * bounded);
    }
  }
};
