// Puts text and photos into an HTML page, which has no scripts and nothing to fetch.
#pragma once

#include <string>
#include <string_view>

#include "runtime/include/sbcformer/types.hpp"

namespace sbcformer::tasks {

// What each kind of page is titled, before its folder's name.
inline constexpr std::string_view kEvaluationTitle = "Evaluation of";
inline constexpr std::string_view kSortingTitle = "Sorting of";

// Up to the heading, and a line about the model below it.
std::string page_start(std::string_view title, std::string_view folder, std::string_view model);
// From a file's start.
bool is_page(std::string_view start, std::string_view title);

// Safe in an element and in a quoted attribute. What would steer a terminal is shown as there.
std::string for_html(std::string_view text);

// Only a whole is shown as 100%.
std::string percent(double share);

// A JPEG, for the `src` of an image.
std::string data_url(const Pixels& pixels);

}  // namespace sbcformer::tasks
