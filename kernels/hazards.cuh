// The hazards of one step at any wait, as MixtureHazards.java defines them. One warp evaluates a
// step, and all of its lanes make every call together.
//
// Clocks are ranked newest first. The receiver whose own clock has rank `r` has a term for each of
// the ranks 0 to `r`, from index r * (r + 1) / 2 on. Values by receiver are indexed by that rank,
// and belong to the lane `r % WARP_SIZE`.
#pragma once

#include "batch.cuh"
#include "mixture.cuh"

// Below this total, cumulative hazards are recomputed in double precision.
constexpr double MIN_FLOAT_TOTAL = 5e-3;

// When a step of a sequence begins.
DEVICE double getStepStart(const Batch& batch, int sequence, int step) {
  auto times = reinterpret_cast<const double*>(batch.getStepStarts()) + batch.getStepCount() / 2 + 1;
  return step == 0 ? batch.getSequence(sequence).origin : times[batch.getSequence(sequence).firstEvent + step - 1];
}

// The sum of a receiver's rates on the clocks, newest first, in log space.
struct RateSum {
  ScaledSum total;
  float remainingWeight = 1;

  DEVICE void addClock(const float* parameters, int componentCount, float edge, float logAge, float logStd) {
    float logPart = logf(remainingWeight * edge + MIN_CLOCK_WEIGHT) +
                    computeLogHazard(parameters, componentCount, logAge) - logAge * logStd;
    total.add(logPart, 1);
    remainingWeight *= 1 - edge;
  }

  // Without the change of variable, -logMean - log(logStd), which all clocks have in common.
  DEVICE float getLogarithm() const { return total.maxExponent + logf(total.sum); }
};

// As HazardScratch.java packs it. Each warp has `bytesPerWarp` of `scratch`.
struct HazardModel {
  double logMean, logStd;
  char* scratch;
  long bytesPerWarp;
  int typeCount, componentCount, usesEdges;
};

constexpr int MODEL_BYTES = 48;
static_assert(sizeof(HazardModel) == MODEL_BYTES);

class WarpHazards {
  const HazardModel& model;
  int typeCount, termCount, parameterStride = 0;
  const float* edges = nullptr;
  bool hasPreciseStarts = false;
  char* scratch;

  // The arrays in the warp's scratch memory. HazardScratch.java computes their total size.
  DEVICE double* getAges() const { return reinterpret_cast<double*>(scratch); }
  DEVICE double* getLogAges() const { return getAges() + typeCount; }
  DEVICE double* getPreciseStarts() const { return getLogAges() + typeCount; }
  DEVICE const float** getParameters() const { return reinterpret_cast<const float**>(getPreciseStarts() + termCount); }
  DEVICE int* getSenders() const { return reinterpret_cast<int*>(getParameters() + typeCount); }
  DEVICE int* getTermRanks() const { return getSenders() + typeCount; }
  DEVICE int* getTermReceivers() const { return getTermRanks() + termCount; }
  DEVICE float* getClockWeights() const { return reinterpret_cast<float*>(getTermReceivers() + termCount); }
  DEVICE float* getStarts() const { return getClockWeights() + termCount; }
  DEVICE float* getParts() const { return getStarts() + termCount; }
  // By component, then weight, mean and precision, then term.
  DEVICE float* getMixtures() const { return getParts() + termCount; }

  DEVICE float getEdge(int receiver, int sender) const {
    return sender == receiver ? 1 : model.usesEdges ? edges[receiver * typeCount + sender] : 0;
  }

  DEVICE const float* getRawMixture(int term) const {
    return getParameters()[getTermRanks()[term]] + getTermReceivers()[term] * parameterStride;
  }

  DEVICE void decodeMixture(int term) const {
    const float* raw = getRawMixture(term);
    int count = model.componentCount;
    float maximum = LOWEST, sum = 0;
    for (int i = 0; i < count; i++) maximum = fmaxf(maximum, raw[i]);
    for (int i = 0; i < count; i++) sum += expf(raw[i] - maximum);
    float* target = getMixtures() + term;
    for (int i = 0; i < count; i++, target += 3 * termCount) {
      target[0] = expf(raw[i] - maximum) / sum;
      target[termCount] = raw[count + i];
      target[2 * termCount] = expf(-boundLogDeviation(raw[2 * count + i]));
    }
  }

  DEVICE static float computeTail(float score) { return 0.5f * erfcf(0.7071067812f * score); }
  DEVICE static double computeTail(double score) { return 0.5 * erfc(0.7071067811865476 * score); }

  template <class Real>
  DEVICE Real computeLogSurvival(int term, Real logAge) const {
    const float* source = getMixtures() + term;
    Real sum = 0, weightSum = 0;
    for (int i = 0; i < model.componentCount; i++, source += 3 * termCount) {
      sum += source[0] * computeTail((logAge - source[termCount]) * source[2 * termCount]);
      weightSum += source[0];
    }
    return sum < 1e-20f ? computeFarLogSurvival(term, logAge) : log(sum / weightSum);
  }

  DEVICE float computeFarLogSurvival(int term, float logAge) const {
    const float *raw = getRawMixture(term), *source = getMixtures() + term;
    ScaledSum survival, weightSum;
    for (int i = 0; i < model.componentCount; i++, source += 3 * termCount) {
      Component component(raw[i], (logAge - source[termCount]) * source[2 * termCount]);
      survival.add(component.survivalExponent, component.computeFactors().x);
      weightSum.add(raw[i], 1);
    }
    return (survival.maxExponent - weightSum.maxExponent) + logf(survival.sum / weightSum.sum);
  }

  DEVICE double standardize(double age) const { return (log(age) - model.logMean) / model.logStd; }

  DEVICE void setLogAges(double wait) const {
    __syncwarp();
    for (int rank = getLane(); rank < typeCount; rank += WARP_SIZE) {
      getLogAges()[rank] = standardize(getAges()[rank] + wait);
    }
    __syncwarp();
  }

  template <class Real>
  DEVICE double sumTerms(const Real* starts, float* byReceiver) const {
    for (int term = getLane(); term < termCount; term += WARP_SIZE) {
      Real logAge = getLogAges()[getTermRanks()[term]], clockWeight = getClockWeights()[term];
      getParts()[term] = clockWeight == 0 ? 0 : clockWeight * (starts[term] - computeLogSurvival(term, logAge));
    }
    __syncwarp();
    double total = 0;
    for (int ownRank = getLane(); ownRank < typeCount; ownRank += WARP_SIZE) {
      const float* parts = getParts() + ownRank * (ownRank + 1) / 2;
      float sum = 0;
      for (int rank = 0; rank <= ownRank; rank++) sum += parts[rank];
      total += byReceiver[ownRank] = sum < 0 ? 0 : sum;
    }
    __syncwarp();
    return sumOverLanes(total);
  }

 public:
  DEVICE explicit WarpHazards(const HazardModel& model)
      : model(model),
        typeCount(model.typeCount),
        termCount(typeCount * (typeCount + 1) / 2),
        scratch(model.scratch + getGridThread() / WARP_SIZE * model.bytesPerWarp) {}

  // The rest of the warp's scratch memory.
  DEVICE float* getSpareFloats() const { return getMixtures() + 3L * model.componentCount * termCount; }

  DEVICE int getType(int rank) const { return getSenders()[rank]; }

  // Any one lane sets a clock. `parameters` are the first receiver's.
  DEVICE void setClock(int rank, int sender, double age, const float* parameters) const {
    getSenders()[rank] = sender;
    getAges()[rank] = age;
    getParameters()[rank] = parameters;
  }

  // Follows setClock for every rank. A clock of age zero has a survival of 1.
  DEVICE void loadStep(const float* graph, int rowStride) {
    edges = graph;
    parameterStride = rowStride;
    hasPreciseStarts = false;
    setLogAges(0);
    for (int ownRank = getLane(); ownRank < typeCount; ownRank += WARP_SIZE) {
      float remainingWeight = 1;
      for (int rank = 0, term = ownRank * (ownRank + 1) / 2; rank <= ownRank; rank++, term++) {
        float edge = getEdge(getType(ownRank), getType(rank));
        getTermRanks()[term] = rank;
        getTermReceivers()[term] = getType(ownRank);
        getClockWeights()[term] = remainingWeight * edge < 1e-14f ? 0 : remainingWeight * edge;
        remainingWeight *= 1 - edge;
      }
    }
    __syncwarp();
    for (int term = getLane(); term < termCount; term += WARP_SIZE) {
      if (getClockWeights()[term] == 0) continue;
      decodeMixture(term);
      getStarts()[term] = computeLogSurvival<float>(term, getLogAges()[getTermRanks()[term]]);
    }
  }

  // Returns the sum. It is recomputed in double precision if it is below `minFloatTotal`.
  DEVICE double computeCumulativeHazards(double wait, double minFloatTotal, float* byReceiver) {
    setLogAges(wait);
    double total = sumTerms(getStarts(), byReceiver);
    if (!(total < minFloatTotal)) return total;
    for (int term = getLane(); !hasPreciseStarts && term < termCount; term += WARP_SIZE) {
      if (getClockWeights()[term] == 0) continue;
      getPreciseStarts()[term] = computeLogSurvival(term, standardize(getAges()[getTermRanks()[term]]));
    }
    hasPreciseStarts = true;
    return sumTerms(getPreciseStarts(), byReceiver);
  }

  // Unlike the cumulative hazards, these are indexed by type.
  DEVICE void computeLogRates(double wait, float* byType) const {
    setLogAges(wait);
    float logStd = model.logStd, common = model.logMean + log(model.logStd);
    for (int receiver = getLane(); receiver < typeCount; receiver += WARP_SIZE) {
      RateSum sum;
      for (int rank = 0; rank < typeCount; rank++) {
        sum.addClock(getParameters()[rank] + receiver * parameterStride, model.componentCount,
                     getEdge(receiver, getType(rank)), getLogAges()[rank], logStd);
      }
      byType[receiver] = sum.getLogarithm() - common;
    }
    __syncwarp();
  }
};
