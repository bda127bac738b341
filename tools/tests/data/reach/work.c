int Java_reach_Reached_00024Native_work(void *env, void *type) { return «1¦2»; }
