# The reads that a box may make at registries, code hosts and documentation sites.
# pack.go explains each key, and route.go the templates. The first route that fits is taken.

- name: npm
  role: npm
  bases: [https://registry.npmjs.org, https://registry.yarnpkg.com]
  downloads: [https://registry.npmjs.org]
  variables:
    name: '(@[a-z0-9][a-z0-9._-]*/[\w.-]+|[A-Za-z0-9][\w.-]*)'
    version: &semver '\d+\.\d+\.\d+([-+][\w.+-]+)?'
  fixed: [npm]
  routes:
    - path: /{name:encoded}
      learn: npm
      accept: ['application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*', application/json]
    - {path: '/{name:encoded}/latest', learn: npm}
    - {path: '/{name:encoded}/{version}', learn: npm}
    - {path: '/{name}/-/{name:bare}-{version}.tgz'}
    - {path: '/{name}/-/{name}-{version}.tgz'}
  noise: [/-/npm/v1/security, /-/npm/v1/keys, /-/npm/anon-metrics, /-/ping]
  manifests: [package.json, package-lock.json, npm-shrinkwrap.json, yarn.lock, pnpm-lock.yaml, pnpm-workspace.yaml, bun.lock]

- name: npm
  role: npm-files
  variables:
    file: '[\w@.+~/-]+\.tgz|download/[\w@.+~/-]+'
  routes:
    - {path: '/{file}', listed: true}

- name: pypi
  role: pypi
  bases: [https://pypi.org/simple]
  variables:
    name: &project '[a-z0-9]+(-[a-z0-9]+)*'
  fixed: [pip, setuptools, wheel] # pip asks for these by itself.
  routes:
    - path: /{name}/
      learn: pypi
      accept: ['application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html; q=0.1, text/html; q=0.01', text/html]
  manifests: ['requirements*.txt', 'requirements*.in', '*-requirements.txt', 'constraints*.txt', 'requirements/*.txt',
    pyproject.toml, setup.cfg, setup.py, Pipfile, Pipfile.lock, poetry.lock, pdm.lock, uv.lock, 'pylock*.toml']

- name: pypi
  bases: [https://pypi.org/pypi]
  variables: {name: *project, version: '\d[a-z0-9.+!]*'}
  routes:
    - {path: '/{name}/json', learn: pypi}
    - {path: '/{name}/{version}/json', learn: pypi}

- name: pypi
  role: pypi-files
  bases: [https://files.pythonhosted.org, https://pypi.org]
  downloads: [https://files.pythonhosted.org]
  variables:
    file: '[\w.+!~@/-]+'
  routes:
    - {path: '/{file}.whl.metadata', listed: true, learn: python-metadata}
    - {path: '/{file}.tar.gz.metadata', listed: true, learn: python-metadata}
    - {path: '/{file}.whl', listed: true, learn: python-zip}
    - {path: '/{file}.zip', listed: true, learn: python-zip}
    - {path: '/{file}.tar.gz', listed: true, learn: python-tar}

- name: go
  role: go
  bases: [https://proxy.golang.org]
  downloads: [https://storage.googleapis.com/proxy-golang-org-prod]
  variables: &go
    module: '[a-z0-9-]+(\.[a-z0-9-]+)+(/[\w.~+-]+)*'
    version: '\w[\w.+-]*'
    tile: '\d/(x\d{3}/){0,3}\d{3}'
    width: '[1-9]\d{0,2}'
  # Nobody who can publish at these hosts can read their logs.
  codeHosts: &codeHosts [github.com, gitlab.com, bitbucket.org, codeberg.org, golang.org, google.golang.org, cloud.google.com,
    gopkg.in, go.yaml.in, go.uber.org, k8s.io, sigs.k8s.io, go.opentelemetry.io, go.etcd.io]
  routes:
    - {path: '/{module:escaped}/@v/list', learn: go-list}
    - {path: '/{module:escaped}/@latest', learn: go-info}
    - {path: '/{module:escaped}/@v/{version:escaped}.info', learn: go-info}
    - {path: '/{module:escaped}/@v/{version:escaped}.mod', learn: go-mod}
    - {path: '/{module:escaped}/@v/{version:escaped}.zip'}
  manifests: [go.mod, go.sum, go.work, go.work.sum]

- name: go
  role: go-sums
  bases: [https://sum.golang.org, https://proxy.golang.org/sumdb/sum.golang.org]
  variables: *go
  codeHosts: *codeHosts
  routes:
    - {path: /supported}
    - {path: /latest, learn: go-sums}
    - {path: '/lookup/{module:escaped}@{version:escaped}', learn: go-sums}
    - {path: '/tile/8/{tile}'}
    - {path: '/tile/8/{tile}.p/{width}'}

- name: go
  bases: [https://telemetry.go.dev]
  noise: [/]

- name: crates
  role: crates
  bases: [https://index.crates.io]
  variables:
    name: '[a-z][a-z0-9_-]*'
  routes:
    - {path: /config.json, learn: crates-config}
    - {path: '/{name:sharded}', learn: crates}
  manifests: [Cargo.toml, Cargo.lock]

- name: crates
  role: crates-files
  bases: [https://static.crates.io/crates, https://crates.io/api/v1/crates]
  downloads: [https://static.crates.io]
  variables: {name: '[A-Za-z][\w-]*', version: *semver}
  routes:
    - {path: '/{name}/{version}/download'}
    - {path: '/{name}/{name}-{version}.crate'}

- name: maven
  role: maven
  bases: [https://repo.maven.apache.org/maven2, https://repo1.maven.org/maven2]
  downloads: [https://repo.maven.apache.org/maven2, https://repo1.maven.org/maven2]
  variables:
    group: '[\w-]+(\.[\w-]+)*'
    artifact: '\w[\w.-]*'
    version: '\w[\w.+-]*'
    snapshot: '\w[\w.-]*-SNAPSHOT'
    stamp: '\w[\w.-]*-\d{8}\.\d{6}-\d+'
    classifier: '\w[\w-]*'
  choices:
    type: [pom, jar, module, war, aar, zip, tar.gz, exe, xml]
    sum: ['', .sha1, .md5, .sha256, .sha512, .asc]
  # Maven asks for these by itself. The list of a group's plugins reads as that of an artifact's versions.
  fixed: [org.apache.maven.plugins, org.apache.maven, plugins, org.codehaus.mojo, org.codehaus, mojo, sources, javadoc, tests,
    maven-clean-plugin, maven-resources-plugin, maven-compiler-plugin, maven-surefire-plugin, maven-jar-plugin,
    maven-war-plugin, maven-install-plugin, maven-deploy-plugin, maven-site-plugin, maven-antrun-plugin,
    maven-assembly-plugin, maven-dependency-plugin, maven-release-plugin, org.codehaus.plexus, plexus-utils, '1.1',
    org.apache.maven.surefire, surefire-junit-platform, surefire-junit4, surefire-testng, junit-platform-launcher]
  routes:
    - {path: '/{group:slashed}/{artifact}/{snapshot}/maven-metadata.xml{sum}', learn: maven}
    - {path: '/{group:slashed}/{artifact}/maven-metadata.xml{sum}', learn: maven}
    - {path: '/{group:slashed}/{artifact}/{version}/{artifact}-{version}.pom', learn: maven}
    - {path: '/{group:slashed}/{artifact}/{version}/{artifact}-{version}.{type}{sum}'}
    - {path: '/{group:slashed}/{artifact}/{version}/{artifact}-{version}-{classifier}.{type}{sum}'}
    - {path: '/{group:slashed}/{artifact}/{snapshot}/{artifact}-{stamp}.pom', learn: maven}
    - {path: '/{group:slashed}/{artifact}/{snapshot}/{artifact}-{stamp}.{type}{sum}'}
  manifests: [pom.xml, .mvn/extensions.xml, build.gradle, build.gradle.kts, gradle.lockfile, libs.versions.toml]

- name: github
  isSite: true
  bases: [https://github.com]
  downloads: [https://codeload.github.com, https://raw.githubusercontent.com, https://objects.githubusercontent.com,
    https://release-assets.githubusercontent.com]
  variables:
    path: '[\w-]+/[\w.-]+(/|/(blob|tree|raw|archive|releases|tags|commits?|compare|issues|pulls?|discussions|wiki)(/[\w.~@+:,=()/-]*)?)?'
  routes: &pages
    - {path: '/{path}'}

- name: github
  isSite: true
  bases: [https://raw.githubusercontent.com, https://codeload.github.com]
  variables:
    path: '[\w-]+/[\w.-]+/[\w.~@+:,=()/-]+'
  routes: *pages

- name: docs
  isSite: true
  bases: [https://docs.python.org, https://peps.python.org, https://packaging.python.org, https://go.dev, https://nodejs.org,
    https://docs.npmjs.com, https://doc.rust-lang.org, https://docs.rs, https://developer.mozilla.org,
    https://docs.anthropic.com, https://docs.claude.com, https://code.claude.com/docs, https://platform.claude.com/docs,
    https://developers.openai.com, https://platform.openai.com/docs, https://opencode.ai/docs]
  variables:
    path: '\w[\w.~@+:,=()/-]*'
  routes:
    - {path: ''}
    - {path: /}
    - {path: '/{path}'}

- name: docs
  isSite: true
  bases: [https://pkg.go.dev] # Like the module proxy, it can be made to fetch a module.
  variables:
    module: '[a-z0-9][a-z0-9.-]*(/[\w.~+-]+)*'
  codeHosts: *codeHosts
  routes:
    - {path: '/{module}'}
