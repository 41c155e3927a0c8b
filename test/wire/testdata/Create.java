import io.kubernetes.client.openapi.ApiClient;
import io.kubernetes.client.openapi.ApiException;
import io.kubernetes.client.openapi.apis.ApiextensionsV1Api;
import io.kubernetes.client.openapi.apis.CoreV1Api;
import io.kubernetes.client.openapi.models.*;
import io.kubernetes.client.util.Config;
import java.util.Map;

/** Creates a plain Pod or a CRD, named after the second argument, with client 20 or later. */
public class Create {
  public static void main(String[] args) throws Exception {
    ApiClient client = Config.defaultClient();
    try {
      if (args[0].equals("pod")) {
        new CoreV1Api(client).createNamespacedPod("default", pod(args[1])).fieldValidation("Strict").execute();
      } else {
        new ApiextensionsV1Api(client).createCustomResourceDefinition(crd(args[1])).fieldValidation("Strict").execute();
      }
    } catch (ApiException refusal) {
      System.err.println(refusal.getResponseBody());
      System.exit(1);
    }
    System.exit(0);
  }

  static V1Pod pod(String name) {
    return new V1Pod().metadata(new V1ObjectMeta().name(name))
        .spec(new V1PodSpec().addContainersItem(new V1Container().name("app").image("nginx")));
  }

  static V1CustomResourceDefinition crd(String name) {
    V1JSONSchemaProps schema = new V1JSONSchemaProps().type("object").putPropertiesItem("spec", new V1JSONSchemaProps().type("object"));
    V1CustomResourceDefinitionVersion version = new V1CustomResourceDefinitionVersion().name("v1").served(true).storage(true)
        .subresources(new V1CustomResourceSubresources().status(Map.of()))
        .schema(new V1CustomResourceValidation().openAPIV3Schema(schema));
    return new V1CustomResourceDefinition().metadata(new V1ObjectMeta().name("things." + name + ".example.com"))
        .spec(new V1CustomResourceDefinitionSpec().group(name + ".example.com").scope("Namespaced").addVersionsItem(version)
            .names(new V1CustomResourceDefinitionNames().kind("Thing").plural("things")));
  }
}
