# driver-mode
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: x
spec:
  volumeLifecycleModes:
  - Inline
---
# pv-csi-upper-ok
apiVersion: v1
kind: PersistentVolume
metadata:
  name: x
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  csi:
    driver: My.Driver.IO
    volumeHandle: a
---
# pv-local-no-affinity
apiVersion: v1
kind: PersistentVolume
metadata:
  name: x
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  local:
    path: /a
---
# pv-recycle-root
apiVersion: v1
kind: PersistentVolume
metadata:
  name: x
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  hostPath:
    path: /
  persistentVolumeReclaimPolicy: Recycle
---
# pvc-class-name
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: x
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: Fast_SSD
---
# pvc-rwop-mixed
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: x
spec:
  accessModes:
  - ReadWriteOncePod
  - ReadOnlyMany
  resources:
    requests:
      storage: 1Gi
---
# pvc-source-dropped-ok
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: x
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  dataSource:
    kind: VolumeSnapshot
    name: a
---
# pvc-zero
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: x
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: "0"
---
# sc-recycle
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: x
provisioner: a.io/b
reclaimPolicy: Recycle
---
# vac-no-parameters
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata:
  name: x
driverName: a.io
parameters: {}
