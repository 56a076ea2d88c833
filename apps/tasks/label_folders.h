// The folders that `sort` and `watch --save` fill, and that `fit` learns from.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace sbcformer::tasks {

inline constexpr std::string_view kUnknownLabel = "unknown";
inline constexpr std::string_view kEmptyLabel = "empty";

// Whole frames lie beside the labels' folders. The mark inside tells that they are no class.
inline constexpr std::string_view kFramesFolder = "frames";
inline constexpr std::string_view kFramesMark = ".sbcformer-frames";

// A name that is visible, leads nowhere else, and suits FAT too.
std::string folder_for(std::string_view label);

// At most `bytes` of the start, ending at a whole letter.
std::string_view shortened(std::string_view text, std::size_t bytes);

// With those above it. Throws Error.
void make_folder(const std::filesystem::path& folder);

}  // namespace sbcformer::tasks
