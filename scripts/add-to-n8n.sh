#!/bin/sh
# Installs a community package's tarball as n8n's own installer does: into a folder of its own, with
# its dependencies inside it. npm run in ~/.n8n/nodes itself would change or delete other packages.
set -eu

if [ ! -f "${1:-}" ]; then
	echo 'Name the tarball, as in: sh scripts/add-to-n8n.sh n8n-nodes-mcp-toolkit-*.tgz' >&2
	exit 1
fi
if [ $# -gt 1 ]; then
	echo "Name only one tarball of these: $*" >&2
	exit 1
fi

nodes="${N8N_USER_FOLDER:-$HOME}/.n8n/nodes"
mkdir -p "$nodes/node_modules"
unpacked=$(mktemp -d "$nodes/unpacked-XXXXXX")
trap 'rm -rf "$unpacked"' EXIT
tar -xzf "$1" -C "$unpacked" --strip-components=1

name=$(
	cd "$unpacked"
	npm pkg delete devDependencies peerDependencies optionalDependencies scripts >&2 </dev/null
	npm install --install-strategy=shallow --ignore-scripts --no-bin-links --no-package-lock \
		--no-audit --no-fund --prefer-offline >&2 </dev/null
	node -p 'require("./package.json").name'
)

# The version in use is replaced only once the new one is whole.
chmod 755 "$unpacked"
rm -rf "$nodes/node_modules/${name:?}"
mv "$unpacked" "$nodes/node_modules/$name"
echo "$nodes/node_modules/$name"
echo "Installed $name. Restart n8n to load it." >&2
