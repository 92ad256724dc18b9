#pragma once

#include <string>
#include <string_view>

// IPTC-IIM records, and the Photoshop image resources in which JPEG and PNG files keep them.

namespace kiln::io {

/// The records among a run of resources; empty if there are none.
std::string_view iptc_in_resources(std::string_view resources);

/// A resource that holds these records.
std::string iptc_as_resource(std::string_view records);

/// The records, less those that hold a picture.
std::string iptc_without_previews(std::string_view records);

}  // namespace kiln::io
