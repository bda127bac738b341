# The child pipeline of benchwhy.yml. The plan sets the number of measuring jobs, or switches them off.
include:
  - local: .gitlab/benchwhy/common.yml

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "parent_pipeline"

benchwhy-measure:
  extends: .benchwhy
  interruptible: true
  timeout: 90m
  needs:
    - {pipeline: $PLAN_PIPELINE, job: benchwhy-plan}
  script:
    # Whether anything is slower (3), failed (4) or in doubt (5) is for the verdict to say.
    - |
      shard="${CI_NODE_INDEX:-1}"
      timeout 75m benchwhy compare "${flags[@]}" --plan "$OUT/plan" --shard "$shard/${CI_NODE_TOTAL:-1}" \
        --output "$OUT/shards/$shard" || test $? -ge 3 -a $? -le 5
  artifacts:
    when: always
    paths: [.benchwhy/shards]

benchwhy-verdict:
  extends: .benchwhy
  when: always
  timeout: 15m
  cache: []
  needs:
    - {pipeline: $PLAN_PIPELINE, job: benchwhy-plan}
    - {job: benchwhy-measure, optional: true}
  script:
    - |
      flags=(--plan "$OUT/plan" --input "$OUT/shards" --output "$OUT/report")
      case ",$CI_MERGE_REQUEST_LABELS," in *,benchwhy-accept,*) flags+=(--accept) ;; esac
      benchwhy report "${flags[@]}"
  artifacts:
    when: always
    paths: [.benchwhy/report]
    reports:
      junit: .benchwhy/report/junit.xml

# Only the jobs of the environment benchwhy should get BENCHWHY_GITLAB_TOKEN. No benchmark runs in them.
benchwhy-comment:
  extends: .benchwhy
  timeout: 15m
  cache: []
  needs: [benchwhy-verdict]
  environment: {name: benchwhy, action: access}
  rules:
    - if: $CI_MERGE_REQUEST_IID
      when: always
      allow_failure: true
  script:
    - |
      if [ -n "$BENCHWHY_GITLAB_TOKEN" ]; then benchwhy announce --input "$OUT/report" --comment "$CI_MERGE_REQUEST_IID"; fi
