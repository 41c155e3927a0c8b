apiVersion: v2
name: shop
version: 2.1.0
appVersion: "7.3"
dependencies:
  - {name: common, version: 1.0.0, repository: "file://../common"}
  - {name: cache, version: 1.0.0, alias: sessions, condition: sessions.enabled}
  - {name: cache, version: 1.0.0, alias: pages, condition: pages.enabled}
