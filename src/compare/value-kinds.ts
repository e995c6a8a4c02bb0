import { rows } from "../util/rows.js";

/**
 * Values of which a thing has one at a time. After the colon come words for the job that they do, and a slash joins
 * spellings of one value. A tool brings its rivals from `checks/names.ts` with it.
 */
export const KINDS = rows(`
  npm pip : package manager install dependency
  jest pytest playwright : test runner framework
  eslint flake8 : lint linter
  prettier yapf : format formatter
  webpack : bundle bundler build
  prisma sqlalchemy diesel : orm
  fastify react nuxt django axum : framework
  postgres dynamodb cockroachdb cassandra oracle : database db data
  redis : cache
  elasticsearch meilisearch algolia solr typesense : search engine
  kafka rabbitmq nats sqs pulsar : queue broker message
  jenkins circleci travis buildkite github gitlab bitbucket teamcity : ci actions pipeline build
  aws gcp azure heroku vercel netlify cloudflare digitalocean hetzner fly.io : cloud hosting provider deploy
  nginx apache caddy traefik haproxy envoy : proxy server
  terraform pulumi cloudformation : infrastructure
  datadog grafana prometheus splunk : monitoring metrics
  jira trello asana linear : tracker
  stripe adyen paypal braintree : payment provider
  vim neovim emacs vscode intellij zed : editor
  bash zsh : shell
  linux macos windows : os
  ubuntu debian fedora alpine centos : os distribution
  chrome firefox safari : browser
  typescript javascript python java kotlin ruby rust golang php swift scala elixir c# c++ : language
  graphql grpc rest soap : protocol
  json yaml toml xml csv protobuf parquet : format
  mit gpl agpl bsd apache-2.0 : licence license
  tabs spaces : indent indentation
  camelcase snake_case kebab-case pascalcase : naming
  squash rebase : merge
  english french german spanish italian portuguese dutch japanese chinese korean : language
  monday/mondays tuesday/tuesdays wednesday/wednesdays thursday/thursdays friday/fridays saturday/saturdays sunday/sundays : day
  january february march april june july august september october november december : month
  hourly daily/nightly weekly fortnightly/biweekly monthly quarterly yearly/annually
  red orange yellow green blue purple pink black white grey/gray : colour color
  metric imperial : units
  celsius fahrenheit : units
  vegan vegetarian pescatarian : diet
  tea coffee
  junior senior
  iphone android : phone
  bus train tram bike car
  dark light : theme mode
  shown/visible/displayed hidden
  included excluded
  free paid
  stable unstable/experimental
  brief/short/concise/terse detailed/long/verbose/thorough
  formal informal/casual
  monolith microservices
  allowed/permitted forbidden/prohibited/banned/disallowed
  required/mandatory/compulsory optional
  public/publicly private/privately
  open closed
  locked unlocked
  online offline
  passing failing
  manual/manually/hand automatic/automatically/automated
  synchronous/synchronously asynchronous/asynchronously
  remote/remotely onsite/on-site hybrid
  married single divorced
`);

/** Verbs and nouns that one fact may use for another's. The first stands for the rest. */
export const SYNONYMS = rows(`
  live reside based located home apartment flat house
  work employed employer job
  kept keep retain retention
  deploy deployment release ship
  limit cap maximum max most
  minimum min least
  expire expiry expiration lifetime ttl valid
  require need must
  start begin
  end finish
  prefer favourite favorite
  cost price
  delete remove
  reply answer response
  lead head
  manager boss
  database db
`);

const COUNTS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen twenty`;
const TENS = "thirty forty fifty sixty seventy eighty ninety hundred";

export const NUMBER_WORDS: ReadonlyMap<string, string> = new Map([
  ...COUNTS.split(/\s+/).map((word, at) => [word, `${at}`] as const),
  ...TENS.split(" ").map((word, at) => [word, `${30 + 10 * at}`] as const),
  ["twice", "2"],
]);
