#include "ops/vector/svg/module/quiet_log.hpp"

#include <glib.h>

#include <cerrno>
#include <mutex>
#include <string_view>

namespace kiln::svg {
namespace {

thread_local bool is_quiet = false;

GLogWriterOutput write_unless_quiet(GLogLevelFlags level, const GLogField* fields, gsize count, gpointer data) {
  return is_quiet ? G_LOG_WRITER_HANDLED : g_log_writer_default(level, fields, count, data);
}

}  // namespace

QuietLog::QuietLog() {
  // GLib aborts a process that sets a second writer, and cannot say whether it has one. So the log of any other program
  // is left alone.
  static std::once_flag installed;
  std::call_once(installed, [] {
    if (std::string_view{program_invocation_short_name} == "kiln")
      g_log_set_writer_func(write_unless_quiet, nullptr, nullptr);
  });
  is_quiet = true;
}

QuietLog::~QuietLog() { is_quiet = false; }

}  // namespace kiln::svg
