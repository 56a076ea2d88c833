#include <gmock/gmock.h>
#include <sbcformer/sbcformer.h>

#include <array>
#include <sbcformer/sbcformer.hpp>
#include <thread>

#include "samples.h"

namespace {

using testing::HasSubstr;

class CInterface : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(sbcformer_model_load(kPlantModel, nullptr, nullptr, "none", &model_), SBCFORMER_OK);
    ASSERT_EQ(sbcformer_context_create(model_, 1, &context_), SBCFORMER_OK);
  }

  void TearDown() override {
    sbcformer_context_free(context_);
    sbcformer_model_free(model_);
  }

  // Empty unless the run and the reading both succeed.
  std::vector<float> logits_after(sbcformer_status run) {
    const float* values = nullptr;
    size_t count = 0;
    const sbcformer_status read = sbcformer_result_logits(context_, &values, &count);
    EXPECT_EQ(read == SBCFORMER_OK, run == SBCFORMER_OK) << sbcformer_last_error();
    return {values, values + count};
  }

  sbcformer_model* model_ = nullptr;
  sbcformer_context* context_ = nullptr;
};

TEST_F(CInterface, DescribesTheModel) {
  EXPECT_EQ(sbcformer_abi_version(), SBCFORMER_ABI_VERSION);
  EXPECT_THAT(sbcformer_version(), testing::MatchesRegex("[0-9]+\\.[0-9]+\\.[0-9]+"));
  EXPECT_STREQ(sbcformer_model_variant(model_), "XS");
  EXPECT_EQ(sbcformer_model_target(model_), sbcformer::Model::load(kPlantModel)->target());
  EXPECT_EQ(sbcformer_model_warning(model_), nullptr);
  EXPECT_EQ(sbcformer_model_classes(model_), 17);
  EXPECT_STREQ(sbcformer_model_label(model_, 5), "dandelion");
  EXPECT_EQ(sbcformer_model_label(model_, 17), nullptr);
}

TEST_F(CInterface, GivesTheAnswersOfCpp) {
  sbcformer::Context cpp(sbcformer::Model::load(kPlantModel, "auto", {}, "none"), 1);
  const std::vector<std::uint8_t> jpeg = bytes_of(kPhoto);
  const std::vector<float> photo = copy_of(cpp.run_file(kPhoto));
  EXPECT_EQ(logits_after(sbcformer_run_file(context_, kPhoto)), photo);
  EXPECT_EQ(logits_after(sbcformer_run_encoded(context_, jpeg.data(), jpeg.size())), photo);
  // Any bytes will do as pixels.
  EXPECT_EQ(logits_after(sbcformer_run_pixels(context_, jpeg.data(), 30, 20, 128, SBCFORMER_BGRX)),
            copy_of(cpp.run_pixels({jpeg.data(), 30, 20, 128, sbcformer::PixelFormat::kBgrx})));

  const std::vector<float> tensor = random_tensor(1);
  cpp.keep_stage_maps();
  ASSERT_EQ(sbcformer_context_keep_stage_maps(context_, 1), SBCFORMER_OK);
  EXPECT_EQ(logits_after(sbcformer_run_tensor(context_, tensor.data(), SBCFORMER_TENSOR_SIZE)),
            copy_of(cpp.run(tensor)));
  const float* values = nullptr;
  size_t count = 0;
  ASSERT_EQ(sbcformer_result_embedding(context_, &values, &count), SBCFORMER_OK);
  EXPECT_EQ(copy_of({values, count}), copy_of(cpp.embedding()));
  int side = 0;
  int channels = 0;
  ASSERT_EQ(sbcformer_result_stage_map(context_, 1, &values, &side, &channels), SBCFORMER_OK);
  EXPECT_EQ(std::vector(values, values + side * side * channels), copy_of(cpp.stage_map(1).values));
}

TEST_F(CInterface, NamesTheTopClassesAfterTheModelIsFreed) {
  sbcformer_model_free(std::exchange(model_, nullptr));
  ASSERT_EQ(sbcformer_run_file(context_, kPhoto), SBCFORMER_OK);
  std::array<sbcformer_guess, 20> guesses{};
  size_t count = 0;
  ASSERT_EQ(sbcformer_result_top(context_, guesses.data(), 2, &count), SBCFORMER_OK);
  EXPECT_EQ(count, 2);
  EXPECT_STREQ(guesses[0].label, "dandelion");
  EXPECT_EQ(guesses[2].label, nullptr);
  ASSERT_EQ(sbcformer_result_top(context_, guesses.data(), guesses.size(), &count), SBCFORMER_OK);
  EXPECT_EQ(count, 17);
  int unknown = -1;
  ASSERT_EQ(sbcformer_result_unknown(context_, &unknown), SBCFORMER_OK);
  EXPECT_EQ(unknown, 0);
}

TEST_F(CInterface, ReturnsEachFailureWithItsCause) {
  const auto expect_failure = [](sbcformer_status status, const char* cause) {
    EXPECT_EQ(status, SBCFORMER_FAILED);
    EXPECT_THAT(sbcformer_last_error(), HasSubstr(cause));
  };
  sbcformer_model* model = model_;
  expect_failure(sbcformer_model_load(kPhoto, nullptr, nullptr, nullptr, &model), "dandelion.jpg");
  EXPECT_EQ(model, nullptr);
  expect_failure(sbcformer_model_load(kPlantModel, "z80", nullptr, nullptr, &model), "z80");
  expect_failure(sbcformer_model_load(kPlantModel, nullptr, "int4", nullptr, &model), "int4");
  const std::string long_name(10'000, 'x');
  expect_failure(sbcformer_model_load(long_name.c_str(), nullptr, nullptr, nullptr, &model), "xxx");
  sbcformer_context* context = context_;
  expect_failure(sbcformer_context_create(model_, 1000, &context), "threads");
  EXPECT_EQ(context, nullptr);

  const std::vector<float> few(100);
  expect_failure(sbcformer_run_file(context_, "/no/such/photo.jpg"), "No such file");
  expect_failure(sbcformer_run_tensor(context_, few.data(), few.size()), "100 values");
  expect_failure(sbcformer_run_pixels(context_, few.data(), 4, 4, 0, 99), "format");
  expect_failure(sbcformer_run_pixels(context_, few.data(), 4, 4, 5, SBCFORMER_RGB), "stride");

  std::thread([] { EXPECT_STREQ(sbcformer_last_error(), ""); }).join();
}

TEST_F(CInterface, RefusesNull) {
  const float* values = nullptr;
  size_t count = 0;
  int side = 0;
  sbcformer_context* context = nullptr;
  ASSERT_EQ(sbcformer_run_file(context_, kPhoto), SBCFORMER_OK);
  EXPECT_THAT(
      (std::array{sbcformer_model_load(kPlantModel, nullptr, nullptr, nullptr, nullptr),
                  sbcformer_context_create(nullptr, 1, &context),
                  sbcformer_context_create(model_, 1, nullptr),
                  sbcformer_context_keep_stage_maps(nullptr, 1),
                  sbcformer_result_top(context_, nullptr, 1, &count),
                  sbcformer_result_unknown(context_, nullptr),
                  sbcformer_result_logits(nullptr, &values, &count),
                  sbcformer_result_embedding(context_, &values, nullptr),
                  sbcformer_result_stage_map(context_, 0, &values, &side, nullptr),
                  sbcformer_run_file(nullptr, kPhoto), sbcformer_run_encoded(context_, nullptr, 1),
                  sbcformer_run_pixels(context_, nullptr, 1, 1, 0, SBCFORMER_RGB),
                  sbcformer_run_tensor(context_, nullptr, SBCFORMER_TENSOR_SIZE)}),
      testing::Each(SBCFORMER_NULL_ARGUMENT));
  EXPECT_EQ(sbcformer_result_logits(context_, &values, &count), SBCFORMER_FAILED);
  EXPECT_EQ(sbcformer_model_label(nullptr, 0), nullptr);
  sbcformer_context_free(nullptr);
}

}  // namespace
