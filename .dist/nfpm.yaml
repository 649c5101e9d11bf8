# cmd/dist gives the variables. There are no scripts: a package installs files, and never touches a root or a service.
name: eternego
arch: ${ARCH}
version: ${VERSION}
section: utils
priority: optional
maintainer: The eternego project
description: |-
  AI personas that live on your computer
  Each remembers, works in a sandbox, and writes an encrypted diary
  from which 24 words restore her on any machine.
recommends: [ca-certificates]
rpm:
  buildhost: localhost # in place of this machine's name
contents:
  - { src: "${FILES}/eternego", dst: /usr/bin/eternego, expand: true }
  - { src: "${FILES}/eternego-desktop", dst: /usr/bin/eternego-desktop, expand: true }
  - { src: "${FILES}/desktop/eternego.desktop", dst: /usr/share/applications/eternego.desktop, expand: true }
  - { src: "${FILES}/desktop/eternego.png", dst: /usr/share/icons/hicolor/256x256/apps/eternego.png, expand: true }
  - { src: "${FILES}/README.md", dst: /usr/share/doc/eternego/README.md, expand: true }
  - { src: "${FILES}/docs/", dst: /usr/share/doc/eternego/docs/, expand: true }
  - { src: "${FILES}/completions/eternego.bash", dst: /usr/share/bash-completion/completions/eternego, expand: true }
  - { src: "${FILES}/completions/eternego.fish", dst: /usr/share/fish/vendor_completions.d/eternego.fish, expand: true }
  - { src: "${FILES}/completions/eternego.zsh", dst: /usr/share/zsh/vendor-completions/_eternego, expand: true, packager: deb }
  - { src: "${FILES}/completions/eternego.zsh", dst: /usr/share/zsh/site-functions/_eternego, expand: true, packager: rpm }
  - { dst: /usr/share/doc/eternego, type: dir, packager: rpm } # or rpm would leave them behind
  - { dst: /usr/share/doc/eternego/docs, type: dir, packager: rpm }
