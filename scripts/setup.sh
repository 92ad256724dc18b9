# shellcheck shell=bash
# What the other scripts share. It prints only to standard error, which leaves standard output to kiln.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# Lists the packages in the named sections of scripts/packages.
packages_for() {
  awk -v wanted=" $* " '
    /^\[/ { listing = index(wanted, " " substr($1, 2, length($1) - 2) " ") }
    /^[a-z0-9]/ && listing { print $1 }' "$root/scripts/packages"
}

# Whether a package is marked optional in scripts/packages, and apt has none to install.
is_optional_and_absent() {
  grep -qxF "$1 optional" "$root/scripts/packages" && ! apt-get install --simulate -qq "$1" &>/dev/null
}

# Installs those that are missing. On a system without apt it only names them.
install_packages() {
  local package missing=() offered=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "kiln needs your system's versions of these Debian packages: $(packages_for "$@" | xargs)"
    return
  fi
  for package in $(packages_for "$@"); do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  # An optional package is worth a password only if apt's lists have it already.
  for package in "${missing[@]}"; do
    is_optional_and_absent "$package" && continue
    echo "Installing missing packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    break
  done
  for package in "${missing[@]}"; do
    if is_optional_and_absent "$package"; then
      echo "This system has no package $package, so kiln's tests do without it"
    else
      offered+=("$package")
    fi
  done
  ((${#offered[@]} > 0)) || return 0
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${offered[@]}"
} >&2

# Puts the programs that come from conda-forge on the PATH, and installs in build/tools any that the system lacks.
install_conda_tools() {
  local tool
  for tool in $(packages_for conda-forge); do
    PATH=$PATH:$root/build/tools/$tool/bin
    command -v "$tool" >/dev/null && continue
    if ! command -v micromamba >/dev/null; then
      echo "kiln needs $tool: install it, as with pipx, or install micromamba, which would fetch it"
      return 1
    fi
    echo "Installing $tool from conda-forge in build/tools"
    micromamba create --quiet --yes --prefix "$root/build/tools/$tool" --channel conda-forge "$tool"
  done
} >&2

# Installs Node.js and the modules of package-lock.json, which test, lint and time the page of `kiln serve`.
install_node_modules() {
  command -v npm >/dev/null || install_packages node
  [[ $root/node_modules/.package-lock.json -nt $root/package-lock.json ]] ||
    npm ci --prefix "$root" --ignore-scripts --no-audit --no-fund
} >&2

# Without a browser only what needs one fails, and says so.
install_browser() {
  install_node_modules
  [[ -n ${KILN_BROWSER:-} ]] || install_packages browser || true
}
