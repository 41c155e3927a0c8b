import io.kubernetes.client.ApiException;
import io.kubernetes.client.apis.AppsV1Api;
import io.kubernetes.client.models.V1DaemonSet;
import io.kubernetes.client.util.Config;

/** Creates a DaemonSet whose maxUnavailable is 1, with client 5.0.0. */
public class DaemonSet {
  public static void main(String[] args) throws Exception {
    AppsV1Api api = new AppsV1Api(Config.defaultClient());
    V1DaemonSet set = api.getApiClient().getJSON().deserialize("""
        {"metadata": {"name": "agent"},
         "spec": {"selector": {"matchLabels": {"app": "agent"}},
                  "updateStrategy": {"rollingUpdate": {"maxUnavailable": 1}},
                  "template": {"metadata": {"labels": {"app": "agent"}},
                               "spec": {"containers": [{"name": "agent", "image": "busybox"}]}}}}""", V1DaemonSet.class);
    try {
      api.createNamespacedDaemonSet("default", set, null, null, null);
    } catch (ApiException refusal) {
      System.err.println(refusal.getResponseBody());
      System.exit(1);
    }
    System.exit(0);
  }
}
