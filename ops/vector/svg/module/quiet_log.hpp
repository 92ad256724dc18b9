#pragma once

namespace kiln::svg {

/// While it lives, what this thread of the `kiln` command logs through GLib is dropped. Pango warns of every font that
/// is much enlarged, although the text comes out right.
class QuietLog {
public:
  QuietLog();
  ~QuietLog();
  QuietLog(const QuietLog&) = delete;
  QuietLog& operator=(const QuietLog&) = delete;
};

}  // namespace kiln::svg
