package kubetrue_test

import (
	"fmt"
	"log"

	"github.com/kubetrue/kubetrue"
)

const service = `apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
  - port: 80
    targetPort: "5000" # the app's
`

func ExampleChecker_Check() {
	checker, err := kubetrue.New(kubetrue.Options{KubeVersion: "1.34"})
	if err != nil {
		log.Fatal(err)
	}
	result, err := checker.Check([]byte(service))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range result.Findings {
		fmt.Println(finding)
		fmt.Println(finding.Path, "should be", finding.Fix.Description)
	}
	// Output:
	// 8:17: error: targetPort "5000" is read as a port name, and a name needs a letter [int-or-string]
	// spec.ports[0].targetPort should be 5000
}

func ExampleChecker_Fix() {
	checker, err := kubetrue.New(kubetrue.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := checker.Fix([]byte(service))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d fixed\n%s", len(result.Fixed), result.Output)
	// Output:
	// 1 fixed
	// apiVersion: v1
	// kind: Service
	// metadata:
	//   name: web
	// spec:
	//   ports:
	//   - port: 80
	//     targetPort: 5000 # the app's
}

func ExampleOptions_patch() {
	checker, err := kubetrue.New(kubetrue.Options{Form: kubetrue.MergePatch, APIVersion: "apps/v1", Kind: "Deployment"})
	if err != nil {
		log.Fatal(err)
	}
	result, err := checker.Fix([]byte(`{"metadata":{"labels":{"old":null}},"spec":{"replicas":"3"}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", result.Output)
	// Output: {"metadata":{"labels":{"old":null}},"spec":{"replicas":3}}
}
