# Compares a merge request with its merge base. The label benchwhy-accept lets an intended regression pass.
# A pipeline that is started by hand compares its branch with the variable BENCHWHY_BASE, and takes BENCHWHY_SUITE and
# BENCHWHY_BENCHMARK. A schedule measures the default branch, and fills the cache.
include:
  - local: .gitlab/benchwhy/common.yml

.benchwhy-comparison:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "web" && $BENCHWHY_BASE

benchwhy-plan:
  extends: [.benchwhy, .benchwhy-comparison]
  needs: []
  interruptible: true
  timeout: 90m
  script:
    # A failed build (4) is for the verdict to report.
    - |
      benchwhy compare "${flags[@]}" --traces "$OUT/cache/traces" --dry-run --workers 8 --output "$OUT/plan" || test $? -eq 4
      workers=$(grep -s -m 1 -o '"workers": [0-9]*' "$OUT/plan/plan.json" || echo "none 0")
      if [ "${workers#* }" = 0 ]; then setting='rules: [{when: never}]'; else setting="parallel: ${workers#* }"; fi
      echo "benchwhy-measure: {$setting}" > "$OUT/workers.yml"
  artifacts:
    paths: [.benchwhy/plan, .benchwhy/workers.yml]
    expire_in: 3 days

# GitLab includes a file only from a small artifact, and the plan's has the builds.
benchwhy-workers:
  extends: [.benchwhy, .benchwhy-comparison]
  needs: [benchwhy-plan]
  cache: []
  before_script: []
  script:
    - cat "$OUT/workers.yml"
  artifacts:
    paths: [.benchwhy/workers.yml]
    expire_in: 3 days

# The measuring jobs and the verdict are a child pipeline, since the plan decides how many there are.
benchwhy:
  extends: .benchwhy-comparison
  needs: [benchwhy-workers]
  variables:
    PLAN_PIPELINE: $CI_PIPELINE_ID
  trigger:
    include:
      - local: .gitlab/benchwhy/comparison.yml
      - artifact: .benchwhy/workers.yml
        job: benchwhy-workers
    strategy: depend
    forward:
      pipeline_variables: true

benchwhy-nightly:
  extends: .benchwhy
  needs: []
  timeout: 6h
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    policy: push
    when: always
  script:
    - timeout 5h benchwhy run --project "$PROJECT" --ref HEAD --output "$OUT/scores"
  artifacts:
    when: always
    paths: [.benchwhy/scores]

# Only the jobs of the environment benchwhy should get BENCHWHY_GITLAB_TOKEN. No benchmark runs in them.
benchwhy-history:
  extends: .benchwhy
  needs: [benchwhy-nightly]
  cache: []
  environment: {name: benchwhy, action: access}
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - |
      if [ -n "$BENCHWHY_GITLAB_TOKEN" ]; then
        git remote set-url origin "$CI_PROJECT_URL.git"
        git config credential.helper '!f() { echo username=benchwhy; echo "password=$BENCHWHY_GITLAB_TOKEN"; }; f'
        benchwhy history --project "$PROJECT" --input "$OUT/scores" --branch benchwhy-history --push --output "$OUT/history"
      fi
  artifacts:
    paths: [.benchwhy/history]
