(* Homogeneous quadratic maps, as families of matrices. Vectors are columns.  *)
(*                                                                            *)
(*          form Q x y == x' Q y                                              *)
(*             upper Q == the upper triangular matrix with the same form      *)
(*       forms F m a b == m matrices, each a by b                             *)
(*        contract Q x == the matrix whose row k is x' Q_k                    *)
(*      public_map Q x == the vector of all x' Q_k x                          *)
(*    differential Q x == the matrix whose row k is x' (Q_k + Q_k')           *)
(*         compose Q T == the map x |-> Q (T x)                               *)
(*             mix S Q == the map x |-> S (Q x)                               *)
(*         stack Q1 Q2 == the equations of Q1, and then those of Q2           *)
From Oilproof Require Import prelude.

Definition forms (F : fieldType) m a b := 'I_m -> 'M[F]_(a, b).

Section Quadratic.
Variable F : fieldType.

Definition form a b (Q : 'M[F]_(a, b)) (x : 'cV_a) (y : 'cV_b) :=
  (x^T *m Q *m y) 0 0.

Section Form.
Variables (a b : nat).
Implicit Types Q : 'M[F]_(a, b).

Lemma form0 x y : form (0 : 'M_(a, b)) x y = 0.
Proof. by rewrite /form mulmx0 mul0mx mxE. Qed.

Lemma form0l Q y : form Q 0 y = 0.
Proof. by rewrite /form trmx0 !mul0mx mxE. Qed.

Lemma form0r Q x : form Q x 0 = 0.
Proof. by rewrite /form mulmx0 mxE. Qed.

Lemma formD Q Q' x y : form (Q + Q') x y = form Q x y + form Q' x y.
Proof. by rewrite /form mulmxDr mulmxDl [LHS]mxE. Qed.

Lemma formDl Q x x' y : form Q (x + x') y = form Q x y + form Q x' y.
Proof. by rewrite /form linearD !mulmxDl [LHS]mxE. Qed.

Lemma formDr Q x y y' : form Q x (y + y') = form Q x y + form Q x y'.
Proof. by rewrite /form mulmxDr [LHS]mxE. Qed.

Lemma form_tr Q x y : form Q^T y x = form Q x y.
Proof. by rewrite /form -trmx_mul -[x in LHS]trmxK -trmx_mul mulmxA [LHS]mxE. Qed.

Lemma form_mull c (T : 'M_(a, c)) Q x y : form (T^T *m Q) x y = form Q (T *m x) y.
Proof. by rewrite /form trmx_mul !mulmxA. Qed.

Lemma form_mulr c (T : 'M_(b, c)) Q x y : form (Q *m T) x y = form Q x (T *m y).
Proof. by rewrite /form !mulmxA. Qed.

Lemma form_delta Q i j : form Q (delta_mx i 0) (delta_mx j 0) = Q i j.
Proof. by rewrite /form trmx_delta -rowE -colE !mxE. Qed.

End Form.

Lemma form_col a b c (A : 'M_(a, c)) (B : 'M_(b, c)) x y z :
  form (col_mx A B) (col_mx x y) z = form A x z + form B y z.
Proof. by rewrite /form tr_col_mx mul_row_col mulmxDl [LHS]mxE. Qed.

Lemma form_row a b c (A : 'M_(c, a)) (B : 'M_(c, b)) x y z :
  form (row_mx A B) z (col_mx x y) = form A z x + form B z y.
Proof. by rewrite /form mul_mx_row mul_row_col [LHS]mxE. Qed.

Definition below n (Q : 'M[F]_n) := \matrix_(i, j) if (j < i)%N then Q (i : 'I_n) (j : 'I_n) else 0.
Definition upper n (Q : 'M[F]_n) := Q - below Q + (below Q)^T.
Definition triangular n (Q : 'M[F]_n) := forall i j : 'I_n, (j < i)%N -> Q i j = 0.

Lemma form_upper n (Q : 'M_n) x : form (upper Q) x x = form Q x x.
Proof. by rewrite formD form_tr -formD subrK. Qed.

Lemma upper_triangular n (Q : 'M_n) : triangular (upper Q).
Proof. by move=> i j ji; rewrite !mxE ji ltnNge (ltnW ji) subrr addr0. Qed.

Lemma triangular0 n : triangular (0 : 'M_n).
Proof. by move=> i j _; rewrite mxE. Qed.

Lemma triangularD n (Q R : 'M_n) : triangular Q -> triangular R -> triangular (Q + R).
Proof. by move=> tQ tR i j ji; rewrite mxE tQ ?tR ?addr0. Qed.

Lemma triangularZ n s (Q : 'M_n) : triangular Q -> triangular (s *: Q).
Proof. by move=> tQ i j ji; rewrite mxE tQ ?mulr0. Qed.

(* A key has one set of bytes for each function, over every field. *)
Theorem form_inj n (Q R : 'M_n) : triangular Q -> triangular R ->
  (forall x, form Q x x = form R x x) -> Q = R.
Proof.
move=> tQ tR same; have diag i : Q i i = R i i by rewrite -!form_delta.
apply/matrixP => i j; case: (ltngtP i j) => [ij|ji|/val_inj->//].
  have := same (delta_mx i 0 + delta_mx j 0).
  rewrite !formDl !formDr !form_delta !diag (tQ j i) // (tR j i) //.
  by move/addIr/addrI.
by rewrite tQ ?tR.
Qed.

Definition contract m a b (Q : forms F m a b) (x : 'cV_a) : 'M_(m, b) :=
  \matrix_k (x^T *m Q k).
Definition public_map m n (Q : forms F m n n) x := contract Q x *m x.
Definition differential m n (Q : forms F m n n) :=
  contract (fun k => Q k + (Q k)^T).
Definition compose m n p (Q : forms F m n n) (T : 'M_(n, p)) : forms F m p p :=
  fun k => upper (T^T *m Q k *m T).
Definition mix m p n (S : 'M[F]_(p, m)) (Q : forms F m n n) : forms F p n n :=
  fun k => \sum_l S k l *: Q l.
Definition stack T m1 m2 (Q1 : 'I_m1 -> T) (Q2 : 'I_m2 -> T) k :=
  match split k with inl k1 => Q1 k1 | inr k2 => Q2 k2 end.

Lemma stack_left T m1 m2 (Q1 : 'I_m1 -> T) (Q2 : 'I_m2 -> T) k :
  stack Q1 Q2 (lshift m2 k) = Q1 k.
Proof. by rewrite /stack (unsplitK (inl k)). Qed.

Lemma stack_right T m1 m2 (Q1 : 'I_m1 -> T) (Q2 : 'I_m2 -> T) k :
  stack Q1 Q2 (rshift m1 k) = Q2 k.
Proof. by rewrite /stack (unsplitK (inr k)). Qed.

Lemma mix_triangular m p n (S : 'M_(p, m)) (Q : forms F m n n) k :
  (forall l, triangular (Q l)) -> triangular (mix S Q k).
Proof. by move=> tQ i j ji; rewrite summxE big1 // => l _; rewrite mxE tQ ?mulr0. Qed.

Lemma contractE m a b (Q : forms F m a b) x y k :
  (contract Q x *m y) k 0 = form (Q k) x y.
Proof. by rewrite /form !mxE; apply: eq_bigr => j _; rewrite [in LHS]mxE. Qed.

Lemma contract0 m a b (Q : forms F m a b) : contract Q 0 = 0.
Proof. by apply/matrixP => i j; rewrite mxE trmx0 mul0mx !mxE. Qed.

Lemma addmxE m n (A B : 'M[F]_(m, n)) i j : (A + B) i j = A i j + B i j.
Proof. by rewrite mxE. Qed.

Lemma mul_colP m n (A B : 'M[F]_(m, n)) :
  (forall x : 'cV_n, A *m x = B *m x) -> A = B.
Proof.
move=> AB; apply/matrixP => i j.
by have /colP/(_ i) := AB (delta_mx j 0); rewrite -!colE !mxE.
Qed.

Section Map.
Variables (m n : nat) (Q : forms F m n n).

Lemma public_mapD x y :
  public_map Q (x + y) = public_map Q x + differential Q x *m y + public_map Q y.
Proof.
apply/colP => k; rewrite !addmxE !contractE formD form_tr.
by rewrite formDl !formDr !addrA.
Qed.

Lemma differentialE x y :
  differential Q x *m y = public_map Q (x + y) - public_map Q y - public_map Q x.
Proof. by rewrite public_mapD addrK addrC addKr. Qed.

Theorem compose_correct p (T : 'M_(n, p)) x :
  public_map (compose Q T) x = public_map Q (T *m x).
Proof. by apply/colP => k; rewrite !contractE form_upper form_mulr form_mull. Qed.

Lemma mix_correct p (S : 'M_(p, m)) x :
  public_map (mix S Q) x = S *m public_map Q x.
Proof.
apply/colP => k; rewrite contractE [RHS]mxE /form mulmx_sumr mulmx_suml summxE.
by apply: eq_bigr => l _; rewrite contractE -scalemxAr -scalemxAl [LHS]mxE.
Qed.

End Map.

(* Dense secret maps: P = S o Q o T, and z solves the central system. *)
Theorem signature_verifies m n (Q : forms F m n n) S T z target :
  S \in unitmx -> T \in unitmx -> public_map Q z = invmx S *m target ->
  public_map (mix S (compose Q T)) (invmx T *m z) = target.
Proof.
by move=> uS uT zE; rewrite mix_correct compose_correct mulKVmx // zE mulKVmx.
Qed.

(* Nothing but a hash of the key ties a signature to it. *)
Theorem signature_moves m n (P : forms F m n n) T w : T \in unitmx ->
  public_map (compose P T) (invmx T *m w) = public_map P w.
Proof. by move=> uT; rewrite compose_correct mulKVmx. Qed.

(* MQ-Sign-LR: form k is the sum of u_i (Lambda u)_(i + k). *)
Definition expand_rotations m v (Lambda : 'M[F]_v.+1) : forms F m v.+1 v.+1 :=
  fun k => upper (\matrix_(i, j) Lambda (inZp ((i : 'I_v.+1) + k)) j).

Theorem expand_rotations_correct m v (Lambda : 'M_v.+1) u (k : 'I_m) :
  public_map (expand_rotations Lambda) u k 0 =
  \sum_(i < v.+1) u i 0 * (Lambda *m u) (inZp (i + k)) 0.
Proof.
rewrite contractE form_upper /form -mulmxA mxE; apply: eq_bigr => i _.
by rewrite !mxE; congr (_ * _); apply: eq_bigr => j _; rewrite mxE.
Qed.

End Quadratic.
